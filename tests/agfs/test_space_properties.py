"""Random writes, commits and rollbacks, against a model: the list of the commits that still stand."""

import posixpath
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agfs import spaces
from agfs.paths import BadPath

with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

AUTHORS = st.sampled_from("abc")
CONTENTS = st.sampled_from([b"", b"1", b"2", b"3" * (spaces.INLINE_BYTES + 1)])
PATHS = st.sampled_from(["x", "X", "x%", "y", "y/z", "y/z/港"])
MOVES = st.lists(
    st.tuples(
        AUTHORS,
        st.sampled_from(["commit", "commit", "look and commit", "look and commit", "roll back"]),
        st.dictionaries(PATHS, CONTENTS, min_size=1, max_size=2),
    ),
    min_size=8,
    max_size=20,
)


class Model:
    def __init__(self):
        self.commits = []  # (time, author, files)
        self.changes = []  # (time, author, path), rollbacks too

    def files(self):
        return {path: data for _, _, files in self.commits for path, data in files.items()}

    def commit(self, now, author, since, files):
        raced = any(time >= since and who != author and path in files for time, who, path in self.changes)
        paths = self.files() | files
        if raced or any(other.startswith(f"{path}/") for path in paths for other in paths):
            return False
        self.commits.append((now, author, files))
        self.changes += [(now, author, path) for path in files]
        return True

    def roll_back(self, now, author, since):
        before = self.files()
        self.commits = [each for each in self.commits if each[1] != author or each[0] < since]
        self.changes += [(now, author, path) for path in before if before[path] != self.files().get(path)]


def contents(root, revision=None):
    return {file.path: spaces.read(file) for file in spaces.files(root.space_id, revision=revision)}


@with_fixtures
@given(moves=MOVES)
def test_a_space_agrees_with_the_model(scoped, moves):
    root, neighbour, model, seen = spaces.create_space(), spaces.create_space(), Model(), []
    bases = dict.fromkeys("abc", (root, 0))
    for now, (author, move, files) in enumerate(moves):
        if move == "look and commit":
            bases[author] = spaces.take_checkpoint(space_id=root.space_id, parent_id=root.pk, label=""), now
            seen.append((bases[author][0], model.files()))
        base, since = bases[author]
        if move == "roll back":
            spaces.roll_back(to=base, author=author)
            model.roll_back(now, author, since)
        else:
            committed = False
            with suppress(spaces.FileConflict):
                staged = [spaces.stage(path, data) for path, data in files.items()]
                committed = bool(spaces.commit(base=base, author=author, files=staged))
            assert committed == model.commit(now, author, since, files)
        assert contents(root) == model.files()
    assert [contents(root, checkpoint.revision) for checkpoint, _ in seen] == [files for _, files in seen]
    assert contents(neighbour) == {}


PIECES = ["..", ".", "/", "/", "\\", "a", "港", "\0", "\n", " ", "%2e", "．．", "\u202e", "\ud800", "e\u0301"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join) | st.text())
def test_any_path_is_refused_or_stays_in_its_space(typed):
    try:
        path = spaces.stage(typed, b"").path
    except BadPath:
        return
    assert posixpath.normpath(posixpath.join("/space", path)) == f"/space/{path}"
    assert not {"\\", "\0", "\n", "\u202e"} & set(path)
    assert spaces.stage(path, b"").path == path
