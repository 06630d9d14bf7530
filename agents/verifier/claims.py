"""Give each claim its verdict: the exact checks for its kind of grounds, then the judge."""

import re
from collections.abc import Mapping, Sequence
from uuid import UUID

from agents.protocol import DraftClaim, Finding
from agents.tools.passages import passage_id
from agents.verifier.figures import examine_figures
from agents.verifier.statements import examine_statement
from agents.verifier.verdicts import Case, Checked, Examined, Judge, Ruling, Unsound, rejected
from knowledge.models import Passage
from knowledge.tables.sql import catalog, run_queries

NO_JUDGE = Ruling("weak", "unjudged", "It is not the source's own sentence, and no model can judge it.", 0.4)


def verify(
    claims: Sequence[DraftClaim],
    *,
    sources: Sequence[UUID],
    findings: Mapping[str, Finding],
    judge: Judge | None,
) -> list[Checked]:
    """`sources` and `findings` are all that the claims' author was allowed to rest on."""
    passages = _cited_passages(claims, sources)
    queries = list(dict.fromkeys(claim.query for claim in claims if claim.query))
    results = dict(zip(queries, run_queries(queries, versions=sources), strict=True)) if queries else {}
    tables = catalog(sources) if queries else {}

    def examine(claim: DraftClaim) -> Examined:
        if bool(claim.query) == bool(claim.quotes or claim.premises):
            return rejected("A claim rests either on a query, or on quotes and premises.")
        try:
            if claim.query:
                return examine_figures(claim, results[claim.query], tables)
            return examine_statement(claim, passages, findings)
        except Unsound as problem:
            return rejected(str(problem))

    examined = [(claim, examine(claim)) for claim in claims]
    cases = [Case(claim.text, found.exhibits) for claim, found in examined if not found.ruling]
    judged = iter(judge.rule(cases) if judge else [NO_JUDGE] * len(cases))
    return [
        Checked(claim, _capped(found.ruling or next(judged), claim, findings), found.evidence)
        for claim, found in examined
    ]


def _capped(ruling: Ruling, claim: DraftClaim, findings: Mapping[str, Finding]) -> Ruling:
    """A claim is no stronger than its premises."""
    if ruling.verdict == "verified" and (
        shaky := [r for r in claim.premises if findings[r].verdict == "weak"]
    ):
        return Ruling("weak", "exact", f"It rests on {shaky[0]}, which is weak.", min(ruling.confidence, 0.4))
    return ruling


def _cited_passages(claims: Sequence[DraftClaim], sources: Sequence[UUID]) -> dict[str, Passage]:
    cited = {quote.passage for claim in claims for quote in claim.quotes}
    ids = [int(name[1:]) for name in cited if re.fullmatch(r"p[0-9]{1,18}", name)]
    found = Passage.objects.filter(pk__in=ids, version__in=sources).select_related("version__document")
    return {passage_id(passage): passage for passage in found}
