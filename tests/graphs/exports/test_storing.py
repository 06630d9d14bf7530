import pytest

from agfs import spaces
from agfs.blobs import stored_digests
from agfs.models import FileVersion
from graphs.exports import storing
from graphs.exports.storing import export_report
from graphs.removal.purging import purge_document
from knowledge.models import Document
from tenants.members import add_member


@pytest.fixture
def purge(tenant):
    admin = add_member(tenant=tenant, email="admin@example.com", role="admin")
    return lambda: purge_document(document=Document.objects.get(name="notes.md"), actor=admin)


def test_an_export_is_stored_once_and_a_purge_removes_it(written, purge):
    task = written().task
    exports = [export_report(task=task, format=format, actor=None) for format in ("docx", "docx", "txt")]

    files = FileVersion.objects.filter(space_id=task.space_id).order_by("path")
    assert [(file.path, spaces.read(file)) for file in files] == [
        ("exports/report-v1.docx", exports[0].content),
        ("exports/report-v1.txt", exports[2].content),
    ]
    blob = files[0].digest
    assert blob in stored_digests()

    purge()

    assert (list(files.exclude(digest="")), blob in stored_digests()) == ([], False)
    assert b"Steel" not in export_report(task=task, format="html", actor=None).content


def test_a_purge_during_an_export_leaves_no_copy(written, purge, monkeypatch):
    task, read, purges = written().task, storing.edition_of, [purge]

    def read_and_then_purge(report):
        edition = read(report)
        while purges:
            purges.pop()()
        return edition

    monkeypatch.setattr(storing, "edition_of", read_and_then_purge)
    content = export_report(task=task, format="txt", actor=None).content

    assert b"Steel" not in content
    assert [spaces.read(file) for file in FileVersion.objects.filter(space_id=task.space_id)] == [content]


def test_the_page_offers_each_format_and_names_a_refusal(written, owner, client, settings):
    task = written("zh").task
    client.force_login(owner.user)
    page = f"/t/acme/tasks/{task.pk}/"

    assert f'href="{page}export?format=pptx&amp;version=1"' in client.get(page).text
    assert client.get(f"{page}export?format=pptx&version=1")["Content-Disposition"].endswith('.pptx"')
    assert client.get(f"{page}export?format=pptx&version=x").status_code == 404
    settings.FLOWNEX_SYSTEM_FONTS = False
    assert "No font on the server" in client.get(f"{page}export?format=pdf", follow=True).text
