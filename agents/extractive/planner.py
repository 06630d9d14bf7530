"""Plan from a playbook's topics, the goal's own parts, and the template if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agents.desk import Desk
from agents.extractive import goals
from agents.extractive.comparisons import Comparison, comparison_in
from agents.extractive.doubts import limits_met
from agents.extractive.policies import name_of, policies_among
from agents.extractive.reading import are_few
from agents.extractive.relevance import INTRODUCES
from agents.extractive.tables.shapes import spaced
from agents.protocol import Heading, Language, Plan, Playbook, SubTask, Topic, Work, WorkRole
from agents.tools.sources import LIST_SOURCES, NoArguments, SourceInfo, Sources
from agents.verifier.cues import any_of
from knowledge.search.words import terms

# Keys start with these, and tell the Researcher and the Synthesizer what kind of work a sub-task is.
ANSWER, RULES, EVIDENCE = "answer", "policy-rules", "policy-evidence"
SIDE = f"{ANSWER}-side"
SUMMING_UP = ("main-points", "other-facts")
ANALYSIS = "business-analysis"
MAX_POLICIES = 6

_SUMMARY = any_of("summary key_findings conclusions? abstract highlights", "摘要 概要 结论 总结 要点")
_RISKS = any_of("risks?", "风险 隐患")
_WORDS: dict[Language, dict[str, str]] = {
    "en": {
        "answer": "Answer",
        "rules": "{}: what it requires",
        "evidence": "What the other documents show about compliance",
        "executor": "{}: figures",
        "reasoner": "{}: signs in other findings",
        "title": "{} of {}",
        "on": "{} on {}",
        "other": "Other key facts",
        "answered": "Every question is answered",
    },
    "zh": {
        "answer": "回答",
        "rules": "{}：主要要求",
        "evidence": "其他资料反映的合规情况",
        "executor": "{}：数据",
        "reasoner": "{}：其他发现中的迹象",
        "title": "{}：{}",
        "on": "{}：{}",
        "other": "其他要点",
        "answered": "每个问题都有回答",
    },
}


def plan(desk: Desk) -> Work:
    job = desk.assignment
    playbook = max(job.playbooks, key=lambda playbook: _fit(playbook, job.goal))
    builder = _Builder(job.goal, job.language, playbook, desk.use(LIST_SOURCES, NoArguments()))
    title, acceptance = builder.title(), playbook.acceptance.get(job.language, ())
    if job.outline:
        # A template's financial section is the same whatever the goal calls the report.
        builder.borrowed = [t for one in job.playbooks if one.name == ANALYSIS for t in one.topics]
        outline = builder.follow(job.outline)
    elif len(job.playbooks) > 1 and (sides := builder.compare(comparison_in(job.goal))):
        outline, acceptance = sides, (builder.words["answered"],)
        title = " ".join(job.goal.split()).rstrip(".。")[:200]
    elif playbook.cues and goals.is_broad(job.goal) and not builder.one_list_of_risks():
        outline = builder.survey() + builder.policy_check()
    elif goals.commissions_report(job.goal) or (len(job.playbooks) == 1 and playbook.cues):
        outline = builder.answers(goals.questions(job.goal)) + builder.survey() + builder.policy_check()
    else:
        outline, acceptance = builder.answers(goals.questions(job.goal)), (builder.words["answered"],)
        outline += builder.policy_check() if goals.wants_policy_check(job.goal) else []
        title = " ".join(job.goal.split())[:200]
    made = Plan(
        playbook=playbook.name,
        title=title[:1].upper() + title[1:],
        subtasks=builder.finish(),
        outline=tuple(outline),
        acceptance=acceptance,
        assumptions=limits_met(job, builder.sources),
    )
    return Work(plan=made)


def _fit(playbook: Playbook, goal: str) -> float:
    """Longer cues count for more. The playbook without cues serves when no cue is met."""
    # Risks as one topic among several do not make the whole a review of risks.
    for part in parts if len(parts := goals.parts(goal)) > 1 else ():
        goal = goal.replace(part, " ") if _RISKS.search(part) and not all(map(_RISKS.search, parts)) else goal
    asked = set(terms(goal))
    return sum(len(terms(cue)) for cue in playbook.cues if set(terms(cue)) <= asked) if playbook.cues else 0.5


@dataclass
class _Builder:
    goal: str
    language: Language
    playbook: Playbook
    sources: Sources
    subtasks: list[SubTask] = field(default_factory=list)
    borrowed: Sequence[Topic] = ()  # another playbook's, that a heading may also match

    @property
    def words(self) -> dict[str, str]:
        return _WORDS[self.language]

    def title(self) -> str:
        if ordered := goals.ordered(self.goal):
            return ordered
        kind, subject = self.playbook.title[self.language], goals.subject(self.goal)
        subject = subject or ("" if self.playbook.cues else goals.topic(self.goal))
        return self.words["title" if self.playbook.cues else "on"].format(kind, subject) if subject else kind

    def one_list_of_risks(self) -> bool:
        """A few pages hold too few risks to sort by kind."""
        sorts_risks = bool(_RISKS.search(self.playbook.name))
        return sorts_risks and goals.asks_for_risks(self.goal) and are_few(self.sources.documents)

    def compare(self, comparison: Comparison | None) -> list[Heading]:
        """A section for each side's own documents, or else a question about each side."""
        if not comparison:
            return []
        intent = "\n".join(comparison.points)
        return [
            self._section(SIDE, side, intent or side, names, ("researcher",))
            for side, names in comparison.documents(self.sources.documents).items()
        ] or self.answers(comparison.questions())

    def answers(self, asked: Sequence[str]) -> list[Heading]:
        roles: tuple[WorkRole, ...] = ("executor", "researcher")
        return [
            self._section(ANSWER, question[:200], question, [question[:1000]], roles).model_copy(
                update={"title": self.words["answer"]} if question == self.goal.strip() else {}
            )
            for question in asked
        ]

    def survey(self) -> list[Heading]:
        """The goal's parts between the playbook's first and last topics, or else all of its topics."""
        topics = self.playbook.topics
        parts = [
            part for part in goals.parts(self.goal) if not (self._policies() and goals.POLICY.search(part))
        ]
        if len(parts) < (1 if goals.is_only(self.goal) else 2):
            return [self._topic(topic) for topic in topics] + self._other_facts()
        matches = [self._closest(part) for part in parts]
        # Only an analysis has an opening and a close that hold whatever its middle is.
        frame = topics if self.playbook.name == ANALYSIS else ()
        opening = [self._topic(topic) for topic in frame[:1] if topic not in matches]
        middle = [
            self._named(Heading(title=part[0].upper() + part[1:]), topic, whole=matches.count(topic) == 1)
            for part, topic in zip(parts, matches, strict=True)
        ]
        closing = [self._topic(topic) for topic in frame[1:][-1:] if topic not in matches]
        return opening + self._with_figures(middle) + closing

    def follow(self, template: Sequence[Heading]) -> list[Heading]:
        summaries = [
            h for h in template if _SUMMARY.search(h.title) and not self._closest(h.title, titles=True)
        ]
        outline = [
            heading.model_copy(update={"subtasks": ()})
            if heading in summaries and len(summaries) < len(template)
            else self._named(heading, self._closest(heading.title, heading.intent))
            for heading in template
        ]
        outline = self._with_figures(outline)
        homes = [h for h in outline if goals.POLICY.search(h.title)]
        homes += [h for h in outline if goals.POLICY.search(h.intent)] + [h for h in outline if h.subtasks][
            -1:
        ]
        checks = tuple(key for heading in self.policy_check() for key in heading.subtasks)
        return [
            h.model_copy(update={"subtasks": h.subtasks + checks}) if h is homes[0] else h for h in outline
        ]

    def policy_check(self) -> list[Heading]:
        policies = self._policies()[:MAX_POLICIES]
        titles = [self.words["rules"].format(name_of(policy)) for policy in policies]
        outline = [
            self._section(RULES, title, title, [policy.name], ("researcher",))
            for title, policy in zip(titles, policies, strict=True)
        ]
        if policies and len(policies) < len(self.sources.documents):
            title, rules = self.words["evidence"], tuple(heading.subtasks[0] for heading in outline)
            outline.append(self._section(EVIDENCE, title, title, [], ("researcher",), after=rules))
        return outline

    def finish(self) -> tuple[SubTask, ...]:
        """A Reasoner reads what the other sections found, so it is wired last."""
        found = tuple(
            task.key
            for task in self.subtasks
            if task.role != "reasoner" and not task.key.startswith((RULES, EVIDENCE))
        )
        return tuple(
            task.model_copy(update={"depends_on": found}) if task.role == "reasoner" else task
            for task in self.subtasks
        )

    def _with_figures(self, outline: list[Heading]) -> list[Heading]:
        """Where no topic surveys the tables, each goes to the first section that names it or a column."""
        if any(task.role == "executor" and not task.key.startswith(ANSWER) for task in self.subtasks):
            return outline
        left = {
            table.name: set(terms(" ".join([table.name.replace("_", " "), *map(spaced, table.columns)])))
            for table in self.sources.tables
        }
        extended = []
        for heading in outline:
            named = set(terms(goals.keywords(heading.title))) if heading.subtasks else set()
            if tables := tuple(name for name in list(left) if named & left[name] and left.pop(name)):
                key, title = self._free("part-figures"), self.words["executor"].format(heading.title)
                self.subtasks.append(
                    SubTask(key=key, role="executor", title=title, intent=heading.title, queries=tables)
                )
                heading = heading.model_copy(update={"subtasks": (*heading.subtasks, key)})
            extended.append(heading)
        return extended

    def _other_facts(self) -> list[Heading]:
        """In a few pages, a fact that fits no topic would be missed by their reader."""
        if self.playbook.name != ANALYSIS or not are_few(self.sources.documents):
            return []
        title = self.words["other"]
        return [_optional(self._section(SUMMING_UP[1], title, title, [], ("researcher",)))]

    def _policies(self) -> list[SourceInfo]:
        # Those that were given as policies are assessed by nodes that the scheduler adds.
        return [policy for policy in policies_among(self.sources, self.goal) if not policy.policy]

    def _closest(self, title: str, guidance: str = "", *, titles: bool = False) -> Topic | None:
        named, described = set(terms(goals.keywords(title))), set(terms(goals.keywords(guidance)))

        def likeness(topic: Topic) -> float:
            own = set(terms(" ".join(topic.title.values())))
            wider = set() if titles else set(terms(" ".join(_queries(topic, self.language))))
            # The last word of a title says what it is: "Customer overview" is an overview.
            head = 3 * bool(set(terms(title)[-1:]) & own)
            head += 6 * bool(topic.key == "overview" and INTRODUCES.search(guidance))
            return head + 3 * len(named & own) + 2 * len(named & wider) + 0.7 * len(described & (own | wider))

        best = max([*self.playbook.topics, *self.borrowed], key=likeness, default=None)
        return best if best and likeness(best) >= 2 else None

    def _topic(self, topic: Topic) -> Heading:
        queries = _queries(topic, self.language) or [goals.keywords(self.goal)]
        title, intent = topic.title[self.language], topic.intent[self.language]
        after = tuple(task.key for task in self.subtasks if task.key in topic.depends_on)
        return _optional(self._section(topic.key, title, intent, queries, topic.roles, after=after))

    def _named(self, heading: Heading, topic: Topic | None, *, whole: bool = True) -> Heading:
        """A section that the goal or the template names. Parts that share a topic divide its queries."""
        queries = [goals.keywords(heading.title)]
        if not topic:
            queries.append(goals.keywords(heading.intent))
            return self._section(
                "part", heading.title, heading.intent or heading.title, queries, ("researcher",)
            )
        named = set(terms(heading.title))
        queries += [query for query in _queries(topic, self.language) if whole or named & set(terms(query))]
        intent = heading.intent or topic.intent[self.language]
        return self._section(topic.key, heading.title, intent, queries, topic.roles)

    def _section(
        self,
        key: str,
        title: str,
        intent: str,
        queries: Sequence[str],
        roles: Sequence[WorkRole],
        after: tuple[str, ...] = (),
    ) -> Heading:
        keys = []
        for role in roles:
            # A second survey of the tables, or reading of the findings, would say the same again.
            done = any(task.role == role and not task.key.startswith(ANSWER) for task in self.subtasks)
            if (role == "executor" and not self.sources.tables) or (role != "researcher" and done):
                continue
            suffix = {"executor": "-figures", "reasoner": "-signs"}.get(role, "")
            keys.append(self._free(key + suffix))
            subtask = SubTask(
                key=keys[-1],
                role=role,
                title=self.words.get(role, "{}").format(title),
                intent=intent,
                queries=tuple(dict.fromkeys(filter(None, queries))) if role == "researcher" else (),
                depends_on=after,
            )
            self.subtasks.append(subtask)
        return Heading(title=title, intent=intent, subtasks=tuple(keys))

    def _free(self, key: str) -> str:
        taken = {task.key for task in self.subtasks}
        names = [key, *(f"{key}-{number}" for number in range(2, len(taken) + 2))]
        return next(name for name in names if name not in taken)


def _optional(heading: Heading) -> Heading:
    return heading.model_copy(update={"optional": True})


def _queries(topic: Topic, language: Language) -> list[str]:
    """The report's language first. The documents may be in the other."""
    both = [*topic.queries.get(language, ()), *(query for some in topic.queries.values() for query in some)]
    return list(dict.fromkeys(both))
