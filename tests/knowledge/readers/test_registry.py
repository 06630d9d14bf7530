import pytest

from knowledge import readers
from knowledge.content import Unreadable
from tests.support.files import lines_of, make_docx, make_pdf, make_zip, read

OLD_OFFICE = b"\xd0\xcf\x11\xe0" + bytes(100)


@pytest.mark.parametrize("name", ["NOTES.TXT", "a.b/notes.Md", "README"])
def test_the_name_chooses_the_reader_in_any_case(tmp_path, name):
    assert lines_of(read(tmp_path, name, "Sales rose.")) == ["Sales rose."]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n\n", "empty"),
        ("a.docx", make_docx(), "empty"),
        ("a.exe", b"MZ", r"does not read \.exe"),
        ("a.doc", OLD_OFFICE, "Save it as DOCX"),
        ("a.docx", OLD_OFFICE, "old Office format"),
        ("a.pptx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password-protected"),
        ("a.docx", make_docx("Text.")[:500], "corrupt"),
        ("a.docx", make_zip({"word/document.xml": "<open>"}), "not a Word document"),
        ("a.pptx", make_docx("Text."), "not a PowerPoint"),
        ("a.pdf", b"Not a PDF", "corrupt"),
        ("a.pdf", make_pdf("Text.", locked=True), "password-protected"),
        ("a.txt", bytes(range(256)) * 20, "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_cause(tmp_path, name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(tmp_path, name, content)


def test_a_bomb_inside_a_docx_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="zip bomb"):
        read(tmp_path, "a.docx", make_zip({"word/document.xml": bytes(60_000_000)}))


def test_a_reader_that_runs_out_of_time_is_stopped_and_the_next_file_is_read(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Unreadable, match="timed out"):
        patch.setattr(readers, "SECONDS", 0.01)
        read(tmp_path, "long.md", "A sentence.\n\n" * 200_000)
    assert lines_of(read(tmp_path, "short.md", "A sentence.")) == ["A sentence."]
