from io import BytesIO

import pytest

from agfs import spaces
from agfs.blobs import open_blob, store_blob
from agfs.models import FileVersion
from agfs.paths import BadPath
from tenants.scope import tenant_scope


@pytest.fixture
def root(scoped):
    return spaces.create_space()


def checkpoint(root):
    return spaces.take_checkpoint(space_id=root.space_id, parent_id=root.pk, label="node")


def write(base, author, **files):
    spaces.commit(base=base, author=author, files=[spaces.stage(path, data) for path, data in files.items()])


def contents(root, revision=None):
    return {file.path: spaces.read(file) for file in spaces.files(root.space_id, revision=revision)}


def test_a_checkpoint_keeps_the_space_as_it_stood(root):
    large = b"x" * (spaces.INLINE_BYTES + 1)
    write(root, "a", one=b"1", empty=b"")
    before = checkpoint(root)
    write(before, "b", one=large, two=b"2")
    assert contents(root, before.revision) == {"one": b"1", "empty": b""}
    assert contents(root) == {"one": large, "two": b"2", "empty": b""}
    assert contents(root, root.revision) == {}


def test_parallel_writes_to_one_path_conflict(root):
    write(root, "a", shared=b"first")
    write(root, "b", other=b"fine")
    with pytest.raises(spaces.FileConflict, match="shared was changed by a"):
        write(root, "b", shared=b"second")


def test_a_rollback_undoes_one_author_only(root):
    write(root, "setup", kept=b"old")
    base = checkpoint(root)
    write(base, "a", kept=b"new", added=b"a")
    write(base, "b", sibling=b"b")
    spaces.roll_back(to=base, author="a")
    assert contents(root) == {"kept": b"old", "sibling": b"b"}


@pytest.mark.parametrize(
    "path", ["", "/etc/passwd", "../x", "a/../../x", "a//b", "a\\b", "a\0", "./a", "x" * 501]
)
def test_no_path_leaves_its_space(path):
    with pytest.raises(BadPath):
        spaces.stage(path, b"")


def test_blobs_are_not_shared_between_tenants(scoped, outsider):
    blob = store_blob(BytesIO(b"ours"))
    with tenant_scope(outsider.tenant_id), pytest.raises(FileNotFoundError):
        open_blob(blob.digest)


def test_a_rollback_keeps_a_later_write_and_a_second_one_does_not_bring_the_first_back(root):
    write(root, "setup", notes=b"old")
    write(first := checkpoint(root), "a", notes=b"a")
    write(second := checkpoint(root), "b", notes=b"b")
    spaces.roll_back(to=first, author="a")
    assert contents(root) == {"notes": b"b"}
    spaces.roll_back(to=second, author="b")
    assert contents(root) == {"notes": b"old"}


@pytest.mark.parametrize("padding", [0, 60])
@pytest.mark.parametrize(("first", "second"), [("a", "a/b/c"), ("a/b/c", "a")])
def test_a_file_and_a_folder_never_share_a_path(root, first, second, padding):
    write(root, "a", **{first: b"1"})
    with pytest.raises(spaces.FileConflict, match="a would be both a file and a folder"):
        write(checkpoint(root), "b", **{second: b"2"}, **{f"more/{n}": b"" for n in range(padding)})
    write(root, "b", **{second.upper(): b"3"})
    assert contents(root) == {first: b"1", second.upper(): b"3"}


def test_a_quota_counts_history_and_erasing_gives_it_back(root, settings):
    settings.FLOWNEX_MAX_SPACE_MB, settings.FLOWNEX_MAX_SPACE_FILES = 1, 3
    write(root, "a", big=b"1" * 600_000)
    with pytest.raises(spaces.OverQuota, match="quota of 1 MB"):
        write(root, "a", small=b"", big=b"2" * 600_000)
    with pytest.raises(spaces.OverQuota, match="quota of 3 files"):
        write(root, "a", one=b"", two=b"", three=b"")
    assert list(contents(root)) == ["big"]
    spaces.erase(spaces.files(root.space_id), space_id=root.space_id)
    write(root, "a", one=b"", two=b"", big=b"2" * 600_000)


def test_a_checkpoint_is_one_row_and_a_commit_stores_only_what_changed(root, django_assert_num_queries):
    write(root, "setup", **{f"file-{n}": b"%d" % n for n in range(200)})
    with django_assert_num_queries(2):
        base = checkpoint(root)
    write(base, "a", **{"file-7": b"new"})
    assert FileVersion.objects.count() == 201
    assert len(contents(root, base.revision)) == len(contents(root)) == 200
