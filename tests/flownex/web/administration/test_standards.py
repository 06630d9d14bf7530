from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from agfs.blobs import open_blob, stored_digests
from graphs.models import Source, Standard
from tenants.keys import create_api_key
from tests.flownex.web.accounts.steps import events

PAGE = "/t/acme/settings/standards/"
OUTLINE, RULES = "# 风险\n\n# 建议\n".encode(), b"Every report must name its risks."


def save(administrator, name, use, file_name, content):
    return administrator.post(
        PAGE, {"name": name, "use": use, "file": SimpleUploadedFile(file_name, content)}
    )


def task_form(**more):
    return {"goal": "Find the risks.", **more}


def given():
    sources = Source.objects.exclude(use="source").select_related("version")
    found = set()
    for source in sources:
        with open_blob(source.version.digest) as stream:
            found.add((source.use, stream.read()))
    return found


def test_a_task_gets_its_own_copy_of_what_the_analyst_picks(scoped, administrator, analyst):
    save(administrator, "信贷报告", "template", "old.md", b"# Old")
    save(administrator, "信贷报告", "template", "outline.md", OUTLINE)
    save(administrator, "Rules", "policy", "rules.txt", RULES)
    assert stored_digests() == set()
    picked = list(Standard.objects.values_list("pk", flat=True))
    assert administrator.get(f"{PAGE}{picked[0]}/").content in (OUTLINE, RULES)

    assert analyst.post("/t/acme/new/", task_form(standards=picked, goal="")).text.count('" checked>') >= 2
    notes = SimpleUploadedFile("notes.md", b"The steel is late.")
    assert analyst.post("/t/acme/new/", task_form(standards=picked, source=notes)).status_code == 302
    for pk in picked:
        administrator.post(f"{PAGE}{pk}/remove/")

    assert given() == {("template", OUTLINE), ("policy", RULES)}
    assert "has been removed" in analyst.post("/t/acme/new/", task_form(standards=picked)).text
    assert [kind for kind, _by in events(scoped.pk)[-3:]] == ["standard_saved", *["standard_removed"] * 2]


def test_the_api_picks_them_by_name(scoped, administrator, owner, outsider):
    save(administrator, "Rules", "policy", "rules.txt", RULES)
    ours, theirs = (
        Client(headers={"Authorization": f"Bearer {create_api_key(member=one)}"}) for one in (owner, outsider)
    )

    for client, count, status in ((ours, 1, 201), (theirs, 0, 400)):
        assert client.get("/api/v1/standards").json()["count"] == count
        form = task_form(standards="Rules", files=SimpleUploadedFile("notes.md", b"The steel is late."))
        assert client.post("/api/v1/tasks", form).status_code == status
    assert given() == {("policy", RULES)}


def test_a_file_that_no_task_could_use_is_refused(scoped, administrator):
    for name, content, cause in (
        ("broken.pdf", b"%PDF-1.7 and no more", "broken.pdf: "),
        ("all.zip", b"PK", "not a zip"),
        ("long.txt", b"a" * 10_000_001, "limit of 10 MB"),
    ):
        page = save(administrator, "Mine", "policy", name, content).text
        assert cause in page
        assert 'value="Mine"' in page
    assert not Standard.objects.exists()
