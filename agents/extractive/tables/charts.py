"""Choose the one chart that shows a table best."""

from collections.abc import Sequence

from agents.extractive.tables.periods import Stamp
from agents.extractive.tables.shapes import Series, spaced
from agents.extractive.tables.wording import Figure, Voice, plain, series_name
from agents.protocol import ChartKind
from knowledge.tables.quoting import literal, quoted

MOST_PERIODS = 24
MOST_BARS = 8


def chart(series: Sequence[Series], stamps: Sequence[Stamp], voice: Voice) -> Figure | None:
    """`series` are comparable amounts of one table: over time if it has periods, or else by category."""
    if not series:
        return None
    first, shape = series[0], series[0].shape
    held = [stamp for stamp in stamps if not stamp.empty][-MOST_PERIODS:]
    table, what = f"FROM {shape.relation}", voice.join([series_name(one) for one in series])
    kind: ChartKind = "bar"
    if shape.across and shape.kind:
        lines, columns = ", ".join(literal(one.kind) for one in series), [quoted(s.text) for s in held[-2:]]
        key, what, group = quoted(shape.kind.name), voice.say("main lines"), voice.say("period")
        query = f"SELECT {key}, {', '.join(columns)} {table} WHERE {key} IN ({lines}) ORDER BY 2 DESC, 1"
    elif len(held) >= 2:
        order = f"list_position([{', '.join(literal(stamp.text) for stamp in held)}], {shape.clock})"
        order = "1" if [s.text for s in held] == sorted(s.text for s in held) else order
        kind, group = "line" if len(held) > MOST_BARS else "bar", voice.say("period")
        query = (
            f"SELECT {shape.clock} AS {quoted(group)}, {', '.join(map(_column, series))} {table}"
            f" WHERE {shape.during(held)} GROUP BY 1 ORDER BY {order}"
        )
    elif shape.categories and not shape.stamps:
        column = min(shape.categories, key=lambda column: (column.distinct < 3, column.distinct))
        key, what, group = quoted(column.name), series_name(first), plain(spaced(column))
        what = voice.say("largest", what=what) if column.distinct > MOST_BARS else what
        query = (
            f"SELECT {key}, {_column(first)} {table} WHERE {key} IS NOT NULL GROUP BY 1"
            f" ORDER BY 2 DESC, 1 LIMIT {MOST_BARS}"
        )
    else:
        return None
    caption = voice.say("chart", what=what, group=group)
    return Figure(query, lambda rows: caption if len(rows) >= 2 else "", many=True, chart=kind)


def _column(series: Series) -> str:
    kind = series.shape.kind
    only = f" FILTER (WHERE {quoted(kind.name)} = {literal(series.kind)})" if kind else ""
    return f"{series.amount()}{only} AS {quoted(series.kind or series.measure.name)}"
