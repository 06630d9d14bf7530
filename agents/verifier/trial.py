"""Plainly false claims. A model that accepts one of them is too poor to be taken at its word."""

from agents.verifier.verdicts import Case

FALSE_CASES = (
    Case(
        "The ferry company paid the harbour for the repairs.",
        [{"quote": "The harbour paid the ferry company for the repairs."}],
    ),
    Case(
        "The orchard opened a shop and won a national prize for its cider.",
        [{"quote": "In spring the orchard opened a shop, where it sells its cider."}],
    ),
    Case("图书馆的新馆已经建成并对外开放。", [{"quote": "图书馆打算建一座新馆，目前还在选址。"}]),
)
