"""What a model has yet to be shown, when one request cannot hold all of a role's material."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agents.llm.fitting import as_json

FEWEST_PASSAGES = 24  # that are read, if as many were found, however small the model's window


class Chunks:
    """A passage is shown once. What is `kept` is shown in every turn, for as long as it all fits."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._unseen: list[dict[str, Any]] = []
        self._wanted = FEWEST_PASSAGES
        self._shown: set[str] = set()
        self._order: list[object] = []
        self._left_out = False  # something kept has never been shown
        self.crowded = False

    def offer(self, passages: Iterable[Mapping[str, Any]]) -> None:
        """They come before any that did not fit in earlier turns."""
        unique = {passage["passage"]: passage for passage in (*map(_show, passages), *self._unseen)}
        self._unseen = [passage for name, passage in unique.items() if name not in self._seen]

    def material(self, kept: Sequence[object]) -> list[object]:
        """Once there has been too little room, what is new comes first."""
        new = [item for item in kept if not self.crowded or as_json(item) not in self._shown]
        self._order = [*new, *self._unseen, *(item for item in kept if item not in new)]
        return self._order

    def note(self, shown: int) -> None:
        """The model saw this many items of the latest `material`."""
        passages = {id(passage) for passage in self._unseen}
        read = sum(id(item) in passages for item in self._order[:shown])
        self._shown.update(as_json(item) for item in self._order[:shown] if id(item) not in passages)
        self._seen.update(passage["passage"] for passage in self._unseen[:read])
        self._wanted -= read
        rest = [item for item in self._order[shown:] if id(item) not in passages]
        self._unseen = self._unseen[read:]
        self._left_out = any(as_json(item) not in self._shown for item in rest)
        self.crowded |= bool(rest or (self._unseen and not read))

    @property
    def more(self) -> bool:
        """Whether another chunk is worth a request of its own."""
        return self._left_out or (bool(self._unseen) and self._wanted > 0)


def _show(passage: Mapping[str, Any]) -> dict[str, Any]:
    fields = ("document", "locator", "heading", "position", "text")
    return {"passage": passage["id"], **{field: passage[field] for field in fields}}
