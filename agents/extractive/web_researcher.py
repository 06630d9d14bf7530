"""Choose sentences from each round's pages, and follow up the names that they leave unexplained."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from agents.desk import Desk
from agents.extractive import signals
from agents.extractive.answers import answer
from agents.extractive.excerpts import Excerpt, best, statements
from agents.extractive.leads import leads_in
from agents.extractive.planner import ANSWER
from agents.extractive.relevance import Relevance
from agents.extractive.text import figures, length, repeats
from agents.protocol import Notes, Work
from agents.research.gathering import Haul
from agents.research.rounds import Reading, research_in_rounds
from agents.research.topics import RESEARCH, subject_of
from agents.tools.passages import PassageView
from agents.verifier.cues import any_of
from agents.web.urls import tidy_url, urls_in
from knowledge.search.words import terms
from knowledge.sentences import split_sentences

SENTENCES_A_ROUND = 6
LEAST_SCORE = 0.5
ON_THE_SUBJECT = 0.55  # the share of the subject's terms that a page must have
ENOUGH_TERMS = 4  # in a sentence and its headings; or half of them, if that is fewer
MOST_LEADS = 4
_WHOLE = re.compile(r"[\w“\"《].*[.。][\"”]?")  # no aside in brackets, and no line of a list or a log
_PLAIN = re.compile(r"[A-Z][^|/@\n]+\.")
_FACES = any_of(
    r"fac(?:es?|ed|ing)_[^.;]{0,40}(?:problems?|challenges?|pressures?|obstacles?)",
    "(?:面临|存在)[^。；]{0,25}(?:问题|挑战|压力|瓶颈)",
)
_ASPECTS = ("background", "figures", "problems", "outlook")
_WORDS = {
    "en": {"nothing": "Nothing was found on: {}", "lead": "What else is known of {}?"},
    "zh": {"nothing": "没有找到相关内容：{}", "lead": "关于{}还有哪些情况？"},
}


def research_the_web(desk: Desk) -> Work:
    return research_in_rounds(desk, _Reader(desk))


class _Reader:
    def __init__(self, desk: Desk) -> None:
        self._job = desk.assignment
        self._subject = subject_of(self._job.goal)
        self._terms = set(terms(self._subject))
        # A page may put the subject in other words, but not its names. In a title, capitals mark none.
        later = self._subject.split()[1:]
        names = [word for word in later if word[0].isupper()]
        self._names = set(terms(" ".join(names))) if names != later else set()
        self._said = [finding.text for finding in desk.findings]
        self._found = False
        self._leads: list[str] = []
        self._explained: set[str] = set()

    def __call__(self, haul: Haul, asked: Sequence[str]) -> Reading:
        job, words = self._job, _WORDS[self._job.language]
        followed = [lead for lead in self._leads if self._query(lead) in asked]
        closeness = self._closeness(haul.passages, followed)
        fresh = {e: near for e, near in closeness.items() if not any(repeats(e.text, t) for t in self._said)}
        asks = job.node_key.startswith(ANSWER)
        chosen = answer(job.intent, haul.passages) if asks else self._choose(fresh)
        self._said += [excerpt.text for excerpt in chosen]
        self._found |= bool(chosen)
        self._note_leads(closeness, haul.passages, followed)
        unknown = [] if asks and chosen else [lead for lead in self._leads if lead not in self._explained]
        gaps = [] if self._found else [words["nothing"].format(job.title)]
        return Reading(
            claims=tuple(excerpt.claim() for excerpt in chosen),
            notes=Notes(open_questions=(*gaps, *map(words["lead"].format, unknown))),
            queries=(*map(self._query, unknown), *([self._subject] if gaps else [])),
        )

    def _query(self, lead: str) -> str:
        return f"{lead} {self._subject}"

    def _closeness(self, passages: Sequence[PassageView], followed: Sequence[str]) -> dict[Excerpt, float]:
        """Engines always return something, so a page counts only if it names the subject or a lead."""
        vocabulary: dict[str, set[str]] = defaultdict(set)
        for passage in passages:
            vocabulary[passage.document].update(terms(f"{passage.heading} {passage.text}"))
        given, closeness = urls_in(self._job.goal), {}
        for excerpt in _statements(passages):
            document, heading = excerpt.passage.document, excerpt.passage.heading
            shared = len(vocabulary[document] & self._terms) / max(len(self._terms), 1)
            chosen_by_hand = document in given or not tidy_url(document)
            if shared and any(lead in f"{heading} {excerpt.text}" for lead in followed):
                closeness[excerpt] = 1.0
            elif chosen_by_hand or (shared >= ON_THE_SUBJECT and self._names <= vocabulary[document]):
                own, above = self._terms & excerpt.terms, self._terms & set(terms(heading))
                least = 1 if chosen_by_hand else min(len(self._terms) / 2, ENOUGH_TERMS)
                if len(own | above) >= least or document in given:
                    named = (len(own) + len(own | above)) / max(2 * len(self._terms), 1)
                    closeness[excerpt] = 0.7 + 0.8 * named
        return closeness

    def _choose(self, closeness: dict[Excerpt, float]) -> list[Excerpt]:
        fit = self._fit(list(closeness))
        scores = {excerpt: near * fit(excerpt) * excerpt.directness for excerpt, near in closeness.items()}
        return best(scores, limit=SENTENCES_A_ROUND, floor=LEAST_SCORE)

    def _fit(self, excerpts: Sequence[Excerpt]) -> Callable[[Excerpt], float]:
        job = self._job
        if job.playbook == RESEARCH and job.node_key in _ASPECTS:
            return lambda excerpt: _worth(excerpt.point) if _aspect(excerpt.point) == job.node_key else 0
        subject = self._subject.split()
        words = [" ".join(word for word in query.split() if word not in subject) for query in job.queries]
        return Relevance(job.title, job.intent, words, excerpts)

    def _note_leads(
        self, closeness: dict[Excerpt, float], passages: Sequence[PassageView], followed: Sequence[str]
    ) -> None:
        """A lead becomes a query, which leaves the machine, so none is taken from a document."""
        public = [excerpt for excerpt in closeness if tidy_url(excerpt.passage.document)]
        for excerpt in sorted(
            public, key=lambda excerpt: (excerpt.text not in self._said, -closeness[excerpt])
        ):
            new = (lead for lead in leads_in(excerpt.text) if not set(terms(lead)) <= self._terms)
            self._leads += [
                lead for lead in new if not any(lead in old or old in lead for old in self._leads)
            ]
        del self._leads[MOST_LEADS:]
        self._explained.update(lead for lead in self._leads if any(lead in p.heading for p in passages))
        self._explained.update(lead for lead in followed if any(lead in e.text for e in closeness))


def _statements(passages: Sequence[PassageView]) -> list[Excerpt]:
    """A page's main text is running prose, so a sentence with a figure counts, whatever its verb."""
    sure = [excerpt for excerpt in statements(passages) if _WHOLE.fullmatch(excerpt.text)]
    others = (
        Excerpt(sentence, passage)
        for passage in passages
        if passage.kind == "prose" and tidy_url(passage.document)
        for sentence in split_sentences(passage.text)
        if _PLAIN.fullmatch(sentence) and figures(sentence) and 7 <= length(sentence) <= signals.MAX_WORDS
    )
    return sure + [
        other
        for other in others
        if not (signals.dangles(other.text) or signals.is_procedure(other.text))
        and not any(other.text in known.text for known in sure)
    ]


def _aspect(sentence: str) -> str:
    """Each sentence belongs to one section, whichever Researcher comes upon it."""
    if signals.adversity(sentence) >= 1 or _FACES.search(sentence):
        return "problems"
    if signals.FUTURE.search(sentence):
        return "outlook"
    return "figures" if figures(sentence) and not signals.DEFINITION.search(sentence) else "background"


def _worth(sentence: str) -> float:
    return signals.worth(sentence) * (2 if signals.DEFINITION.search(sentence) else 1)
