"""A space as one reader may see it: its files at any revision, their history, and what changed."""

import difflib
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

from django.db.models import Q, QuerySet

from agfs import spaces
from agfs.models import Checkpoint, FileVersion

TEXT_BYTES = 200_000
DIFF_LINES = 3_000  # comparing takes time by the square of this

Kind = Literal["added", "changed", "removed"]


@dataclass(frozen=True)
class View:
    space_id: UUID
    shown: Q = field(default_factory=Q)  # it must take all of a path's versions, or none

    def checkpoints(self) -> QuerySet[Checkpoint]:
        return Checkpoint.objects.filter(space_id=self.space_id).order_by("-revision", "-created_at")

    def files(self, revision: int | None = None) -> QuerySet[FileVersion]:
        return spaces.files(self.space_id, revision=revision).filter(self.shown).defer("inline")

    def history(self, path: str) -> QuerySet[FileVersion]:
        """Newest first, with its removals."""
        versions = FileVersion.objects.filter(self.shown, space_id=self.space_id, path=path)
        return versions.defer("inline").order_by("-revision")

    def version(self, path: str, revision: int | None = None) -> FileVersion | None:
        """The file as it stood, if it existed then."""
        history = self.history(path)
        last = (history if revision is None else history.filter(revision__lte=revision)).first()
        return last if last and last.digest else None

    def changes(self, old: int, new: int | None = None) -> list[tuple[str, Kind]]:
        before, after = (dict(self.files(each).values_list("path", "digest")) for each in (old, new))
        return [
            (path, "added" if path not in before else "changed" if path in after else "removed")
            for path in sorted(before.keys() | after.keys())
            if before.get(path) != after.get(path)
        ]


def text_of(file: FileVersion) -> str | None:
    """None if it is large, or not UTF-8 text."""
    if file.size > TEXT_BYTES:
        return None
    try:
        text = spaces.read(file).decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def diff(old: FileVersion | None, new: FileVersion | None) -> list[str] | None:
    """The hunks of a unified diff, or None if either side is large or not text. A missing side is empty."""
    before, after = (text_of(file) if file else "" for file in (old, new))
    if before is None or after is None:
        return None
    sides = before.splitlines(), after.splitlines()
    if max(map(len, sides)) > DIFF_LINES:
        return None
    return list(difflib.unified_diff(*sides, lineterm=""))[2:]
