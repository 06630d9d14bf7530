"""What is worth saying about a table unasked: totals, changes, shares and outliers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents.extractive.tables.periods import Stamp, label, latest_two, read_stamp
from agents.extractive.tables.shapes import COST, Series, Shape, all_series, name, spaced
from agents.extractive.tables.wording import Figure, Voice, plain
from agents.extractive.text import any_of
from knowledge.content import Column

SERIES_A_TABLE = 4
LINES_A_STATEMENT = 6
_HEADLINE = any_of("^total net profit earnings revenues? ^sales ebitda cash", "合计 总 净 利润 营业收入 现金")
_WHOLE_INCOME = any_of("^(?:total_)?(?:revenues?|income|receipts|inflows?)$", "^总?收入(?:合计)?$")
_WHOLE_COST = any_of(
    "^(?:total_)?(?:expenses?|expenditures?|costs?|spending|outflows?)$", "^总?支出(?:合计)?$"
)


def survey(shape: Shape, voice: Voice, until: int | None) -> list[Figure]:
    """The most telling figures first. Periods after the year `until` are left out."""
    stamps = [stamp for stamp in shape.stamps if not until or stamp.year <= until] or shape.stamps
    if shape.clock and not stamps:
        return []
    series = [one for one in all_series(shape) if _can_state(one)]
    series.sort(
        key=lambda one: (
            (not _HEADLINE.search(one.kind), not COST.search(one.kind)) if one.kind else (False, False)
        )
    )
    views = [
        View.latest(one, stamps, voice)
        for one in series[: SERIES_A_TABLE if shape.measures else LINES_A_STATEMENT]
    ]
    figures = [view.total() for view in views]
    income = next((view for view in views if _WHOLE_INCOME.search(voice.what(view.series))), None)
    cost = next((view for view in views if _WHOLE_COST.search(voice.what(view.series))), None)
    if income and cost and shape.kind and shape.measures and income.series.kind != cost.series.kind:
        figures.append(income.less(cost))
    leading = [view for view in views[: 2 if shape.kind else 1] if shape.measures and not view.series.is_rate]
    columns = sorted(shape.categories, key=lambda column: (column.distinct < 3, column.distinct))[:2]
    figures += [view.largest(column) for view in leading for column in columns]
    return figures + [figure for view in leading for figure in view.surprises(columns[:1])]


def _can_state(series: Series) -> bool:
    """A level is never summed over time, nor a rate over anything."""
    shape = series.shape
    if series.is_rate and shape.measures:
        return shape.table.rows <= len(shape.stamps) * max(len(shape.kinds), 1) and not shape.categories
    return not (series.is_level and shape.daily)


@dataclass(frozen=True)
class View:
    """A series in one period, beside an earlier one if there is any."""

    series: Series
    before: Sequence[Stamp]
    after: Sequence[Stamp]
    voice: Voice

    @classmethod
    def latest(cls, series: Series, stamps: Sequence[Stamp], voice: Voice) -> "View":
        level = series.is_level or not series.shape.measures
        before, after = latest_two(stamps, level=level) if stamps else ([], [])
        return cls(series, before, after, voice)

    @property
    def earlier(self) -> str:
        return label(self.before, self.voice.language)

    @property
    def period(self) -> str:
        return label(self.after, self.voice.language) if self.after else ""

    def total(self, what: str = "") -> Figure:
        series, voice = self.series, self.voice
        what = what or voice.what(series)
        if self.before:
            return Figure(
                f"SELECT {self._change()} {series.source()}",
                lambda before, after, percent: (
                    voice.change(what, series, self.earlier, self.period, before, after, percent)
                    if before is not None and after is not None and (before or after)
                    else ""
                ),
            )
        phrase = "level" if series.is_level else "sum"
        return Figure(
            f"SELECT {series.amount(self.after)} AS {name(self.period or 'total')} {series.source()}",
            lambda value: (
                voice.say(phrase, what=what, value=voice.value(value, series), when=voice.when(self.period))
                if value
                else ""
            ),
        )

    def less(self, cost: "View") -> Figure:
        series, voice = self.series, self.voice

        def net(stamps: Sequence[Stamp]) -> str:
            plus, minus = (f"(SELECT {one.amount(stamps)} {one.source()})" for one in (series, cost.series))
            return f"{plus} - abs({minus}) AS {name(label(stamps, voice.language) if stamps else 'net')}"

        def word(now: float | None, then: float | None = None) -> str:
            if not now or not self.after:
                return ""
            names = {"income": voice.what(series), "cost": voice.what(cost.series)}
            text = voice.say(_result(now), **names, value=voice.value(abs(now), series), period=self.period)
            if then:
                text += voice.say(
                    f"after {_result(then)}", value=voice.value(abs(then), series), period=self.earlier
                )
            return text

        return Figure(f"SELECT {net(self.after)}" + (f", {net(self.before)}" if self.before else ""), word)

    def largest(self, column: Column) -> Figure:
        series, voice, now = self.series, self.voice, self.series.amount(self.after)

        def word(
            who: str | None, value: float | None, share: float | None, growth: float | None = None
        ) -> str:
            if not who or not value or not share or not 0 < share < 100:
                return ""
            text = voice.say(
                "share",
                group=plain(spaced(column)),
                what=voice.what(series),
                who=who,
                when=voice.when(self.period),
                value=voice.value(value, series),
                percent=f"{share:.1f}",
            )
            moved = voice.say("up" if (growth or 0) > 0 else "down")
            return text + (
                voice.say("since", moved=moved, percent=f"{abs(growth):,.1f}", earlier=self.earlier)
                if growth
                else ""
            )

        growth = f", {self._percent()} AS {name(f'% on {self.earlier}')}" if self.before else ""
        return Figure(
            f"SELECT {name(column.name)}, {now} AS {name(self.period or 'total')},"
            f' round(100 * {now} / nullif(sum({now}) OVER (), 0), 1) AS "% of total"{growth}'
            f" {series.source()} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1",
            word,
        )

    def surprises(self, columns: Sequence[Column]) -> Iterator[Figure]:
        if self.before:
            yield from (self._mover(column) for column in columns)
        if len(self.series.shape.stamps) >= 6 and not self.series.is_level:
            yield self._peak()
        elif self.series.shape.table.rows >= 20 and not self.series.shape.stamps:
            yield self._outlier()

    def _mover(self, column: Column) -> Figure:
        """The part that moved most, other than the largest, which has its own sentence."""
        series, voice = self.series, self.voice
        then, now = series.amount(self.before), series.amount(self.after)

        def word(who: str | None, before: float | None, after: float | None, percent: float | None) -> str:
            if not who or before is None or after is None or abs(percent or 0) < 15:
                return ""
            what = voice.say("mover", what=voice.what(series), who=who)
            return voice.change(what, series, self.earlier, self.period, before, after, percent)

        return Figure(
            f"SELECT {name(column.name)}, {self._change()} {series.source()} GROUP BY 1"
            f" QUALIFY {now} < max({now}) OVER () ORDER BY abs({now} - {then}) DESC, 1 LIMIT 1",
            word,
        )

    def _peak(self) -> Figure:
        series, voice, amount = self.series, self.voice, self.series.amount()

        def word(text: str | None, value: float, times: float | None) -> str:
            if not (stamp := read_stamp(text or "")) or not times or times < 1.4:
                return ""
            period = label([stamp], voice.language)
            return voice.say(
                "peak", what=voice.what(series), period=period, value=voice.value(value, series), times=times
            )

        return Figure(
            f"SELECT {series.shape.clock} AS period, {amount} AS total,"
            f' round({amount} / nullif(median({amount}) OVER (), 0), 1) AS "times the median"'
            f" {series.source()} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1",
            word,
        )

    def _outlier(self) -> Figure:
        series, voice = self.series, self.voice
        most, middle = series.amount(function="max"), series.amount(function="median")
        return Figure(
            f'SELECT {most} AS largest, round({most} / nullif({middle}, 0), 1) AS "times the median" {series.source()}',
            lambda value, times: (
                voice.say("outlier", what=voice.what(series), value=voice.value(value, series), times=times)
                if times and times >= 5
                else ""
            ),
        )

    def _change(self) -> str:
        then, now = self.series.amount(self.before), self.series.amount(self.after)
        return (
            f'{then} AS {name(self.earlier)}, {now} AS {name(self.period)}, {self._percent()} AS "% change"'
        )

    def _percent(self) -> str:
        then, now = self.series.amount(self.before), self.series.amount(self.after)
        return f"round(100 * ({now} - {then}) / nullif(abs({then}), 0), 1)"


def _result(net: float) -> str:
    return "surplus" if net > 0 else "deficit"
