from io import BytesIO

import pytest

from agfs import spaces
from agfs.blobs import open_blob, store_blob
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
