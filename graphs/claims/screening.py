"""Before the verifier: split prose into single claims, and refuse duplicates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from agents.protocol import DraftClaim, Finding
from knowledge.sentences import split_sentences


@dataclass
class Screened:
    claims: list[DraftClaim] = field(default_factory=list)
    # For each key that the author used: the places in `claims`, or the earlier finding that it repeats.
    places: dict[str, list[int]] = field(default_factory=dict)
    repeats: dict[str, str] = field(default_factory=dict)
    duplicates: int = 0


def screen(
    claims: Sequence[DraftClaim], handed: Mapping[str, Finding], kept: Sequence[Finding] = ()
) -> Screened:
    """`kept` are the node's own claims from before a repair, which it need not make again."""
    screened = Screened()
    own = {bare_words(finding.text): finding.id for finding in kept}
    known = {_identity(f.text, [ground.passage for ground in f.grounds]): ref for ref, f in handed.items()}
    seen: dict[object, int] = {}
    for claim in (part for whole in claims for part in _split(whole)):
        identity = _identity(claim.text, [quote.passage for quote in claim.quotes])
        if repeated := own.get(identity[0]) or (None if claim.premises else known.get(identity)):
            screened.repeats[claim.key] = repeated
            screened.duplicates += 1
            continue
        place = seen.setdefault(
            (identity, frozenset(claim.quotes), claim.query, claim.premises), len(screened.claims)
        )
        if place == len(screened.claims):
            screened.claims.append(claim)
        else:
            screened.duplicates += 1
        screened.places.setdefault(claim.key, []).append(place)
    return screened


def bare_words(text: str) -> str:
    """Two claims are the same statement if these are equal."""
    return " ".join(text.casefold().split()).rstrip(".。")


def _split(claim: DraftClaim) -> Iterator[DraftClaim]:
    """Each sentence gets its own verdict, so that a true one cannot carry a false one, or sink with it."""
    sentences = split_sentences(claim.text)
    copied = any(quote.text.split() == claim.text.split() for quote in claim.quotes)
    # Only a figure's own sentence can be held against its query or formula.
    if sentences and (copied or claim.query or claim.formula or claim.premises):
        sentences = [claim.text.strip()]
    for sentence in sentences:
        yield claim.model_copy(update={"text": sentence})


def _identity(text: str, passages: Sequence[str | None]) -> tuple[str, frozenset[str | None]]:
    """The same words from another passage are corroboration, not a duplicate."""
    return bare_words(text), frozenset(passages)
