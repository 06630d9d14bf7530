import io
import stat
import zipfile

import pytest

from knowledge.archives import expand
from knowledge.content import Unreadable
from tests.support.files import make_zip

WANTED = {"notes.txt": b"Notes", "src/app.py": b"print()"}
JUNK = dict.fromkeys(
    [
        ".git/config",
        ".env",
        "__MACOSX/notes.txt",
        "src/.DS_Store",
        "src/__pycache__/app.pyc",
        "~$plan.docx",
        "web/node_modules/x/index.js",
        "py311/pyvenv.cfg",
        "py311/bin/activate.sh",
    ],
    b"junk",
)


def contents(source, max_files=10, max_bytes=10**9):
    found = {}
    source = io.BytesIO(source) if isinstance(source, bytes) else source
    with expand(source, max_files=max_files, max_bytes=max_bytes) as members:
        for member in members:
            with member.open() as stream:
                found[member.name] = stream.read()
            assert member.size == len(found[member.name])
    return found


def test_a_zip_gives_its_documents_without_junk_or_links():
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = stat.S_IFLNK << 16
    assert contents(make_zip(WANTED | JUNK | {link: "notes.txt"})) == WANTED


def test_a_folder_gives_its_documents_without_junk_or_links(tmp_path):
    root = tmp_path / "root"
    for name, content in (WANTED | JUNK | {"../outside/private.txt": b"Private"}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    (root / "link.txt").symlink_to(tmp_path / "outside/private.txt")
    (root / "linked").symlink_to(tmp_path / "outside")
    assert contents(root) == WANTED


def test_names_stay_inside_the_archive():
    assert list(contents(make_zip({"../a.txt": "a", "/b/c.txt": "c", "d\\e.txt": "e"}))) == [
        "a.txt",
        "b/c.txt",
        "d/e.txt",
    ]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("name", ["会议纪要.txt", "资料/2024年销售表.csv", "合同.md"])
def test_chinese_names_are_read_without_the_unicode_flag(name, encoding):
    raw = name.encode(encoding)
    stand_in = "x" * len(raw)
    assert list(contents(make_zip({stand_in: "text"}).replace(stand_in.encode(), raw))) == [name]


def encrypted():
    data = bytearray(make_zip(WANTED))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("make", "limits", "cause"),
    [
        (lambda: make_zip(WANTED), {"max_files": 1}, "limit of 1 files"),
        (lambda: make_zip({"a.txt": "a" * 2_000_001}), {"max_bytes": 2_000_000}, "limit of 2 MB"),
        (lambda: make_zip({"zeros.txt": bytes(60_000_000)}), {}, "zip bomb"),
        (encrypted, {}, "password-protected"),
        (lambda: make_zip(WANTED)[:40], {}, "corrupt"),
        (lambda: make_zip({"a.txt": "abc" * 50}).replace(b"a.txt", b"b.txt", 1), {}, "corrupt inside"),
        (lambda: make_zip(JUNK), {}, "no documents"),
    ],
)
def test_a_bad_archive_is_refused_by_cause(make, limits, cause):
    with pytest.raises(Unreadable, match=cause):
        contents(make(), **limits)


def test_a_code_base_loses_its_empty_files_and_assets():
    clutter = {"src/__init__.py": b"", "src/py.typed": b"", "static/logo.PNG": b"image", "uv.lock": b"pins"}
    assert contents(make_zip(WANTED | clutter)) == WANTED


def test_among_documents_a_scan_or_an_empty_file_stays_to_be_named_as_unread():
    files = {"a.pdf": b"A", "b.docx": b"B", "c.txt": b"C", "d.txt": b"", "scan.jpg": b"image", "x.sql": b"x"}
    assert contents(make_zip(files)) == files


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("filler", [b"", b"\xff" * 40])
def test_a_zip_damaged_in_the_middle_is_named_as_corrupt(method, filler):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        archive.writestr("notes.txt", " ".join(map(str, range(500))))
    damaged = io.BytesIO(packed.getvalue()[:60] + filler + packed.getvalue()[100:])
    with (
        pytest.raises(Unreadable, match="corrupt"),
        expand(damaged, max_files=9, max_bytes=10**6) as members,
        next(iter(members)).open() as stream,
    ):
        stream.read()
