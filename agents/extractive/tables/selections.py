"""Answer "Which ...?" with names from a table: those with a value, over a budget, or that grew most."""

from collections.abc import Sequence
from dataclasses import replace

from agents.extractive.tables import asked as cues
from agents.extractive.tables.asked import Asked
from agents.extractive.tables.periods import latest_two
from agents.extractive.tables.shapes import Rows, Series, Shape, spaced
from agents.extractive.tables.survey import View
from agents.extractive.tables.wording import Figure, Voice, plain
from agents.verifier.cues import any_of
from knowledge.content import Column
from knowledge.tables.quoting import quoted

MOST_NAMES = 20
_PLANNED = any_of("budget(?:ed)? target plan(?:ned)?", "预算 目标 计划")
_ACTUAL = any_of("actuals? spent spend", "实际 已用 支出 完成")


def select(asked: Asked, shape: Shape, filters: Sequence[str], voice: Voice) -> Figure | None:
    if not (group := asked.group) or shape.across or group.name in asked.values:
        return None
    if asked.says(cues.CHANGE):
        return _moved_most(asked, shape, group, tuple(filters), voice)
    where = [
        f"{quoted(group.name)} IS NOT NULL",
        *filters,
        *([shape.during(asked.stamps)] if asked.stamps else []),
    ]
    source = f"FROM {quoted(shape.table.name)} WHERE {' AND '.join(where)} GROUP BY 1"
    if asked.says(cues.OVER) or asked.says(cues.UNDER):
        return _against_plan(asked, shape, group, source, voice)
    one_row = any(one.name in asked.values and one.distinct == shape.table.rows for one in shape.labels)
    if not filters or asked.likeness >= 0.5 or one_row:  # one row is better quoted whole
        return None
    values = voice.join([value for some in asked.values.values() for value in some])

    def word(rows: Rows) -> str:
        names = _listed([row[0] for row in rows], voice)
        return voice.say("having", group=plain(spaced(group)), values=values, names=names)

    return Figure(f"SELECT {quoted(group.name)} {source} ORDER BY 1 LIMIT {MOST_NAMES + 1}", word, many=True)


def _against_plan(asked: Asked, shape: Shape, group: Column, source: str, voice: Voice) -> Figure | None:
    planned = [one for one in shape.measures if _PLANNED.search(spaced(one))]
    actual = [one for one in shape.measures if one not in planned and _ACTUAL.search(spaced(one))]
    if len(planned) != 1 or len(actual) != 1 or shape.kind:
        return None
    did, plan = Series(shape, actual[0]), Series(shape, planned[0])
    if did.is_level or plan.is_level:
        return None
    sign, phrase = (">", "over") if asked.says(cues.OVER) else ("<", "under")

    def word(rows: Rows) -> str:
        names = [
            voice.say("against", who=who, value=voice.value(value, did), plan=voice.value(limit, plan))
            for who, value, limit in rows
        ]
        return voice.say(phrase, what=plain(spaced(planned[0])), names=_listed(names, voice))

    sums = ", ".join(f"{one.amount()} AS {quoted(one.measure.name)}" for one in (did, plan))
    return Figure(
        f"SELECT {quoted(group.name)}, {sums} {source} HAVING {did.amount()} {sign} {plan.amount()}"
        f" ORDER BY abs({did.amount()} - {plan.amount()}) DESC, 1 LIMIT {MOST_NAMES + 1}",
        word,
        many=True,
    )


def _moved_most(
    asked: Asked, shape: Shape, group: Column, filters: tuple[str, ...], voice: Voice
) -> Figure | None:
    series = asked.series or (Series(shape, shape.measures[0]) if shape.measures and not shape.kind else None)
    if not (series and shape.stamps and asked.says(cues.HIGHEST)) or series.is_level:
        return None
    known = [stamp for stamp in shape.stamps if not asked.stamps or stamp <= max(asked.stamps)]
    before, after = latest_two(known, level=False)
    if len(asked.periods) > 1:
        before, after = asked.periods[0], asked.periods[-1]
    elif asked.stamps and set(after) != set(asked.stamps):
        return None
    view = View(replace(series, filters=filters), before, after, voice)
    return view.fastest(group, falling=asked.says(cues.FALL)) if before else None


def _listed(names: list[str], voice: Voice) -> str:
    return voice.join(names[:MOST_NAMES] + ["…"] * (len(names) > MOST_NAMES))
