"""Give each claim its verdict: the exact checks for its kind of grounds, then the judge."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from uuid import UUID

from django.db.models import F

from agents.protocol import DraftClaim, Finding, Quote
from agents.scripts.text import is_script
from agents.tools.passages import passage_id
from agents.verifier.figures import examine_figures
from agents.verifier.likelihood import likelihood
from agents.verifier.quotes import Source
from agents.verifier.scripts import rerun
from agents.verifier.statements import examine_statement
from agents.verifier.verdicts import Case, Checked, Evidence, Examined, Judge, Ruling, Unsound, rejected, weak
from knowledge.models import DocumentVersion, Passage, Table
from knowledge.tables.sql import catalog, run_over

NO_JUDGE = "It is not the source's own sentence, and no model can judge it."
MOST_CONFIDENCE_ON_WEAK_GROUNDS = 0.4


def verify(
    claims: Sequence[DraftClaim],
    *,
    sources: Sequence[UUID],
    findings: Mapping[str, Finding],
    judge: Judge | None,
    quotable: Collection[UUID] | None = None,
    computable: Callable[[Mapping[str, Table]], dict[str, Table]] = dict,
) -> list[Checked]:
    """`sources` and `findings` are all that the claims' author was allowed to rest on.

    `quotable` narrows the sources for quotes. `computable` narrows the tables, which keep their names.
    """
    passages = _cited_passages(claims, [one for one in sources if quotable is None or one in quotable])
    queries = list(dict.fromkeys(claim.query for claim in claims if claim.query))
    tables = computable(catalog(sources)) if queries else {}
    results = {query: rerun(query, tables) for query in queries if is_script(query)}
    selects = [query for query in queries if query not in results]
    results |= zip(selects, run_over(tables, selects), strict=True)

    def examine(claim: DraftClaim) -> Examined:
        if bool(claim.query) == bool(claim.quotes or claim.premises):
            return rejected("A claim rests either on a query, or on quotes and premises.")
        try:
            if claim.query:
                return examine_figures(claim, results[claim.query], tables)
            return examine_statement(claim, passages, findings)
        except Unsound as problem:
            return rejected(str(problem))

    checked = _decide(claims, [examine(claim) for claim in claims], judge)
    outdated = _outdated(sources)
    return [_no_stronger_than_its_grounds(one, findings, outdated) for one in checked]


def verify_texts(claims: Sequence[tuple[str, Sequence[str]]], *, judge: Judge | None) -> list[Ruling]:
    """Check claims that each come with their own passages, as if they quoted those in full."""
    drafts, examined = [], []
    for text, passages in claims:
        place = Evidence(version_id=UUID(int=0), document="", locator="")
        sources = {
            str(n): Source(text=words, place=place) for n, words in enumerate(passages) if words.strip()
        }
        quotes = tuple(Quote(passage=name, text=source.text) for name, source in sources.items())
        drafts.append(draft := DraftClaim(text=text, quotes=quotes))
        examined.append(examine_statement(draft, sources, {}) if quotes else weak("It cites no passage."))
    return [checked.ruling for checked in _decide(drafts, examined, judge)]


def _decide(claims: Sequence[DraftClaim], examined: Sequence[Examined], judge: Judge | None) -> list[Checked]:
    pairs = list(zip(claims, examined, strict=True))
    cases = [Case(claim.text, found.exhibits) for claim, found in pairs if not found.ruling]
    unjudged = (Ruling("weak", "unjudged", NO_JUDGE, likelihood(case)) for case in cases)
    judged = iter(judge.rule(cases) if judge else unjudged)
    return [Checked(claim, found.ruling or next(judged), found.evidence) for claim, found in pairs]


def _no_stronger_than_its_grounds(
    checked: Checked, findings: Mapping[str, Finding], outdated: Mapping[UUID, str]
) -> Checked:
    if not checked.verified:
        return checked
    premises = [findings[ref] for ref in checked.claim.premises]
    versions = [item.version_id for item in checked.evidence]
    versions += [ground.version for premise in premises for ground in premise.grounds]
    reasons = [
        *(f"It rests on {premise.id}, which is weak." for premise in premises if premise.verdict == "weak"),
        *(
            f"A newer version of {outdated[one]} has replaced its source."
            for one in versions
            if one in outdated
        ),
    ]
    if not reasons:
        return checked
    confidence = min(checked.ruling.confidence, MOST_CONFIDENCE_ON_WEAK_GROUNDS)
    return replace(checked, ruling=Ruling("weak", "exact", reasons[0], confidence))


def _outdated(sources: Sequence[UUID]) -> dict[UUID, str]:
    """The versions that a newer, readable one has replaced, with their documents' names."""
    replaced = DocumentVersion.objects.filter(
        pk__in=sources,
        document__versions__status=DocumentVersion.Status.READY,
        document__versions__number__gt=F("number"),
    )
    return dict(replaced.values_list("pk", "document__name"))


def _cited_passages(claims: Sequence[DraftClaim], sources: Sequence[UUID]) -> dict[str, Source]:
    cited = {quote.passage for claim in claims for quote in claim.quotes}
    ids = [int(name[1:]) for name in cited if re.fullmatch(r"p[0-9]{1,18}", name)]
    found = Passage.objects.filter(pk__in=ids, version__in=sources).select_related("version__document")
    return {passage_id(passage): _source(passage) for passage in found}


def _source(passage: Passage) -> Source:
    place = Evidence(
        version_id=passage.version_id,
        document=passage.version.document.name,
        locator=passage.locator,
        passage_id=passage.pk,
    )
    return Source(text=passage.text, heading=passage.heading, place=place)
