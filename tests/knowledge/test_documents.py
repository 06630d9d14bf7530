import io
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agfs.blobs import open_blob
from knowledge.documents import add_path, add_upload, create_collection, current_versions
from knowledge.models import DocumentVersion
from tenants.refusal import Refusal
from tenants.scope import tenant_scope
from tests.support.library import upload


@pytest.fixture
def collection(scoped):
    return create_collection(name="Library")


def zipped(*members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return stream


def contents(versions):
    found = {}
    for version in versions:
        with open_blob(version.digest) as blob:
            found[version.document.name] = blob.read()
    return found


def test_new_bytes_are_a_new_version_and_the_same_bytes_are_not(collection):
    first, again, second, reverted = (upload("a.txt", text, collection) for text in "AABA")

    assert again == first
    assert [second.number, reverted.number] == [2, 3]
    assert list(current_versions([collection.pk])) == [reverted]
    assert contents([second]) == {"a.txt": b"B"}


def test_current_versions_keep_to_the_collections_and_tenant(collection, outsider):
    mine = upload("a.txt", "mine", collection)
    upload("a.txt", "elsewhere")

    assert list(current_versions([collection.pk])) == [mine]
    with tenant_scope(outsider.tenant_id):
        assert not current_versions([collection.pk])


def test_a_zip_gives_each_member_even_if_two_share_a_name(collection):
    stream = zipped(("notes/a.txt", "one"), ("notes\\a.txt", "two"), ("b.md", "three"))

    versions = add_upload(collection=collection, name="Pack.ZIP", stream=stream)

    assert contents(versions) == {"b.md": b"three", "notes/a.txt": b"one", "notes/a (2).txt": b"two"}
    assert add_upload(collection=collection, name="Pack.ZIP", stream=stream) == versions


def test_different_files_with_one_name_are_both_kept(collection, tmp_path):
    for year in ("2024", "2025"):
        (tmp_path / year).mkdir()
        (tmp_path / year / "report.txt").write_text(year)

    for path in ("2024/report.txt", "2025", "2025/report.txt", "2024"):
        add_path(collection=collection, path=tmp_path / path)

    assert contents(current_versions([collection.pk])) == {"report.txt": b"2024", "report (2).txt": b"2025"}


def test_an_oversized_file_is_refused_by_name_and_limit(collection, settings):
    settings.FLOWNEX_MAX_FILE_MB = 1

    with pytest.raises(Refusal, match=r"big\.txt.* 1 MB"):
        upload("big.txt", b"x" * 1_000_001, collection)

    assert not DocumentVersion.objects.exists()
    assert upload("fits.txt", b"x" * 1_000_000, collection).size == 1_000_000


def test_an_oversized_member_is_listed_as_unread(collection, settings):
    settings.FLOWNEX_MAX_FILE_MB = 1
    stream = zipped(("big.txt", "x" * 1_000_001), ("small.txt", "fine"))

    big, small = add_upload(collection=collection, name="pack.zip", stream=stream)

    assert (big.status, big.digest, small.status) == ("unread", "", "pending")
    assert "1 MB" in big.problem


def test_a_damaged_member_does_not_lose_the_others(collection):
    data = zipped(("a.txt", "first text"), ("b.txt", "second text")).getvalue().replace(b"first", b"FIRST")

    damaged, whole = add_upload(collection=collection, name="pack.zip", stream=io.BytesIO(data))

    assert "corrupt" in damaged.problem
    assert contents([whole]) == {"b.txt": b"second text"}


def test_a_corrupt_archive_is_listed_as_unread(collection):
    [version] = add_upload(collection=collection, name="pack.zip", stream=io.BytesIO(b"no zip"))

    assert (version.document.name, version.status) == ("pack.zip", "unread")
    assert "corrupt" in version.problem


def test_an_archive_past_its_limit_is_refused_whole(collection, settings):
    stream = zipped(("a.txt", "a"), ("b.txt", "b"))
    settings.FLOWNEX_MAX_ARCHIVE_FILES = 1

    with pytest.raises(Refusal, match=r"pack\.zip.*limit of 1 file"):
        add_upload(collection=collection, name="pack.zip", stream=stream)

    assert not DocumentVersion.objects.exists()


@pytest.mark.parametrize("name", ["missing.pdf", "nul\0.pdf", "long" * 100 + ".pdf"])
def test_a_missing_path_is_refused(collection, tmp_path, name):
    with pytest.raises(Refusal, match=r"\.pdf: "):
        add_path(collection=collection, path=tmp_path / name)


@pytest.mark.parametrize(
    ("given_name", "kept"),
    [
        ("a\0b\n.txt ", "ab .txt"),
        ("caf\udce9.txt", "caf\ufffd.txt"),
        ("cafe\u0301.txt", "café.txt"),
        ("report\u202efdp.txt", "reportfdp.txt"),
        ("\0 ", "unnamed"),
        ("长" * 600 + ".pdf", "长" * 476 + ".pdf"),
    ],
)
def test_names_are_cleaned(collection, given_name, kept):
    assert upload(given_name, "text", collection).document.name == kept


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(exclude_categories=()), max_size=600))
def test_any_name_can_be_stored(collection, name):
    kept = upload(f"{name}x.txt", "text", collection).document.name

    assert kept.endswith(".txt")
    assert len(kept) <= 500
    assert b"\0" not in kept.encode()


def test_a_collection_needs_a_name(scoped):
    with pytest.raises(Refusal, match="name"):
        create_collection(name=" \n")
