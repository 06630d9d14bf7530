"""Answer a number question from a table: a sum, average, count, extreme, breakdown or change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agents.extractive.tables import asked as cues
from agents.extractive.tables.asked import Asked
from agents.extractive.tables.periods import label, latest_two, read_stamp
from agents.extractive.tables.selections import select
from agents.extractive.tables.shapes import Series, Shape, spaced
from agents.extractive.tables.survey import View
from agents.extractive.tables.wording import Figure, Voice, plain, series_name
from knowledge.search.words import terms
from knowledge.tables.quoting import literal, quoted

MAX_GROUPS = 12


def value_probe(shape: Shape, question: str) -> str:
    """A query for the cells that the question spells out, as (column, value)."""
    selects = [
        f"SELECT DISTINCT {literal(column.name)}, {quoted(column.name)} FROM {quoted(shape.table.name)}"
        f" WHERE contains({literal(question.lower())}, lower({quoted(column.name)}))"
        for column in shape.labels[:30]
        if column != shape.kind
    ]
    return " UNION ALL ".join(selects) + " ORDER BY 1, 2 LIMIT 100" if selects else ""


def answer(asked: Asked, shape: Shape, voice: Voice) -> Figure | None:
    filters = tuple(
        f"{quoted(key)} IN ({', '.join(map(literal, some))})" for key, some in asked.values.items()
    )
    named = [value for some in asked.values.values() for value in some]
    scope = voice.say("scope", values=voice.join(named)) if named else ""
    against_plan = asked.says(cues.OVER) or asked.says(cues.UNDER)
    ranks = asked.says(cues.HIGHEST) or asked.says(cues.LOWEST) or asked.says(cues.EACH)
    selects = asked.says(cues.WHICH) and (not ranks or asked.says(cues.CHANGE))
    figure = select(asked, shape, filters, voice) if selects or against_plan else None
    if figure or against_plan:  # a plain total would not be what was asked
        return figure
    if asked.says(cues.COUNT) and (asked.likeness < 1 or asked.says(cues.ROWS)):
        return _count(asked, shape, filters, scope, voice)
    if shape.across and shape.kind and asked.likeness < 0.5 and asked.says(cues.WHICH):
        return _extreme_line(asked, shape, shape.kind.name, voice)
    if not asked.series:
        return None
    series, what = replace(asked.series, filters=filters), series_name(asked.series)
    what = voice.say("scoped", what=what, scope=scope) if scope else what
    end = "highest" if asked.says(cues.HIGHEST) else "lowest" if asked.says(cues.LOWEST) else ""
    key = _grouping(asked, shape) if end or asked.says(cues.EACH) else ""
    if asked.group and not key and asked.likeness < 0.5 and not asked.values.get(asked.group.name):
        return None  # it asks for a column of text, and not for the table's only measure
    # Several rows' rates have no sum, so the nearest thing that can be asked of them is their average.
    average = asked.says(cues.AVERAGE) or (series.is_rate and not shape.row_a_period and (key or not end))
    if not (end or key or average):
        return _total(asked, series, what, voice)
    if shape.across or asked.says(cues.CHANGE):
        return None
    function = "avg" if average else "sum" if key else {"highest": "max", "lowest": "min"}[end]
    if function == "sum" and series.is_level and shape.daily:
        return None
    return _aggregate(asked, series, what, function, key, end, voice)


def _extreme_line(asked: Asked, shape: Shape, lines: str, voice: Voice) -> Figure | None:
    """With periods across, the highest or lowest line, if the question names what the lines are."""
    end = "highest" if asked.says(cues.HIGHEST) else "lowest" if asked.says(cues.LOWEST) else ""
    if not end or asked.says(cues.CHANGE) or not set(terms(lines)) & set(terms(asked.words)):
        return None
    stamp = max(asked.stamps or shape.stamps)
    column, when = quoted(stamp.text), voice.when(label([stamp], voice.language))

    def word(rows: Sequence[Sequence[Any]]) -> str:
        who, value = (
            voice.join([row[0] for row in rows]),
            voice.value(rows[0][1], Series(shape, shape.measures[0])),
        )
        return voice.say(
            "rank", who=who, end=voice.say(end), what=voice.say("amount"), when=when, value=value
        )

    order = f"{column} {'DESC' if end == 'highest' else 'ASC'}"
    return Figure(
        f"SELECT {quoted(lines)}, {column} FROM {quoted(shape.table.name)} WHERE {column} IS NOT NULL"
        f" QUALIFY rank() OVER (ORDER BY {order}) = 1 ORDER BY 1",
        word,
        many=True,
    )


def _grouping(asked: Asked, shape: Shape) -> str:
    if asked.group:
        return quoted(asked.group.name)
    if shape.clock and asked.says(cues.BY_MONTH):
        return shape.clock
    return rf"regexp_extract({shape.clock}, '\d{{4}}')" if shape.clock and asked.says(cues.BY_YEAR) else ""


def _total(asked: Asked, series: Series, what: str, voice: Voice) -> Figure | None:
    shape, stamps = series.shape, asked.stamps
    if series.is_level and shape.daily:
        return None
    if len(asked.periods) > 1 and (series.is_level or asked.says(cues.CHANGE) or not asked.says(cues.TOTAL)):
        before, after = (
            period[-1:] if series.is_level else period for period in asked.periods[:: len(asked.periods) - 1]
        )
        return View(series, before, after, voice).total(what)
    if shape.stamps and asked.says(cues.CHANGE):
        known = [stamp for stamp in shape.stamps if not stamps or stamp <= max(stamps)]
        return View(series, *latest_two(known, level=series.is_level or len(stamps) == 1), voice).total(what)
    during = [stamp for stamp in shape.stamps if not stamps or min(stamps) <= stamp <= max(stamps)]
    one_moment = series.is_level or (shape.across and not stamps)
    return View(series, [], during[-1:] if one_moment else during, voice).total(what)


def _aggregate(
    asked: Asked, series: Series, what: str, function: str, key: str, end: str, voice: Voice
) -> Figure:
    shape = series.shape
    stamps = [s for s in shape.stamps if not asked.stamps or min(asked.stamps) <= s <= max(asked.stamps)]
    if function == "sum" and series.is_level and key != shape.clock:
        stamps = stamps[-1:] if asked.group else [s for s in stamps if s.last == stamps[-1].last]
    period = label(stamps, voice.language) if stamps else ""
    when, amount = voice.when(period), series.amount(function=function)
    columns = (
        f"{amount} AS {quoted(period or function)} {series.source(shape.during(stamps) if stamps else '')}"
    )
    if not key:
        return Figure(
            f"SELECT {columns}",
            lambda value: (
                ""
                if value is None
                else voice.say(function, what=what, when=when, value=voice.value(value, series))
            ),
        )
    one_row_each = asked.group is not None and asked.group.distinct == shape.table.rows
    if not one_row_each and (function == "avg" or not (series.is_level or what.startswith("total"))):
        what = voice.say("average" if function == "avg" else "total", what=what)
    grouped = f"SELECT {key}, {columns} GROUP BY 1 HAVING {amount} IS NOT NULL AND {key} IS NOT NULL"

    def who(cell: str) -> str:
        stamp = None if asked.group else read_stamp(cell)
        return label([stamp], voice.language) if stamp else cell

    def ranked(rows: Sequence[Sequence[Any]]) -> str:
        winners, value = voice.join([who(row[0]) for row in rows]), voice.value(rows[0][1], series)
        return voice.say("rank", who=winners, end=voice.say(end), what=what, when=when, value=value)

    def listed(rows: Sequence[Sequence[Any]]) -> str:
        items = [f"{who(cell)} {voice.value(value, series)}" for cell, value in rows[:MAX_GROUPS]]
        group = plain(spaced(asked.group)) if asked.group else voice.say("period")
        more = ["…"] if len(rows) > MAX_GROUPS else []
        return voice.say("groups", what=what, when=when, group=group, values=voice.join(items + more))

    if end:
        order = f"{amount} {'DESC' if end == 'highest' else 'ASC'}"
        return Figure(f"{grouped} QUALIFY rank() OVER (ORDER BY {order}) = 1 ORDER BY 1", ranked, many=True)
    return Figure(
        f"{grouped} ORDER BY {'2 DESC, 1' if asked.group else 1} LIMIT {MAX_GROUPS + 1}", listed, many=True
    )


def _count(asked: Asked, shape: Shape, filters: Sequence[str], scope: str, voice: Voice) -> Figure | None:
    table, column, stamps = shape.table, asked.group, asked.stamps
    of_rows = asked.says(cues.ROWS) or set(terms(asked.words)) & set(terms(table.name))
    if shape.across or not (column or of_rows) or asked.says(cues.EACH):
        return None
    if column and column.distinct == table.rows:  # it only numbers the rows
        column = None
    where = " AND ".join([*filters, *([shape.during(stamps)] if stamps else [])])
    period = label(stamps, voice.language) if stamps else ""
    counted = f"DISTINCT {quoted(column.name)}" if column else "*"
    query = f"SELECT count({counted}) AS {quoted(period or 'count')} FROM {quoted(table.name)}"
    words = {"table": table.document, "what": column and plain(spaced(column)), "scope": scope}
    return Figure(
        f"{query} WHERE {where}" if where else query,
        lambda value: voice.say(
            "distinct" if column else "count", **words, when=voice.when(period), value=f"{value:,}"
        ),
    )
