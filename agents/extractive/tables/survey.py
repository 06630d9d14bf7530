"""What is worth saying about a table unasked: totals, changes, shares and outliers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents.extractive.tables.charts import chart
from agents.extractive.tables.periods import Stamp, label, latest_two, read_stamp
from agents.extractive.tables.shapes import Series, Shape, all_series, spaced
from agents.extractive.tables.wording import Figure, Voice, plain, series_name
from agents.verifier.cues import any_of
from knowledge.content import Column
from knowledge.tables.quoting import quoted

SERIES_A_TABLE = 4
LINES_A_STATEMENT = 6
NOTABLE_PERCENT = 15
NOTABLE_PEAK = 1.4  # times the median period
NOTABLE_ENTRY = 5  # times the median row

_INCOME = any_of(
    "^(?:total_|net_)?(?:revenues?|sales|turnover)$ ^(?:total_)?income$", "^(?:总|营业总?)?收入$"
)
_COST = any_of("^(?:total_)?(?:expenses?|expenditures?|costs|spending)$", "^总?支出$")
_HEADLINE = any_of("^total ^net profit earnings ebitda ^cash", "合计 总 净 利润 现金")
_NEEDS_CONTEXT = any_of("^others?(?:,_net)?$ ^as_ ^of_which ^at_", "^其[他它]$")

Number = float | None


def survey(shape: Shape, voice: Voice, until: int | None) -> list[Figure]:
    """The most telling figures first. Periods after the year `until` are left out."""
    stamps = [stamp for stamp in shape.stamps if not until or stamp.year <= until] or shape.stamps
    chosen = sorted(filter(_can_state, all_series(shape)), key=_prominence)
    views = [
        View(
            series,
            *(latest_two(stamps, level=series.is_level or shape.across) if stamps else ([], [])),
            voice,
        )
        for series in chosen[: LINES_A_STATEMENT if shape.across else SERIES_A_TABLE]
    ]
    figures = [view.total(series_name(view.series)) for view in views]
    amounts = [view.series for view in views if not view.series.is_rate]
    if shape.across:
        return [*figures, *filter(None, [chart(amounts, stamps, voice)])]
    income, cost = (
        next((view for view in views if pattern.search(plain(view.series.kind))), None)
        for pattern in (_INCOME, _COST)
    )
    if income and cost and stamps:
        figures.append(income.less(cost.series))
    figures += filter(
        None, [chart([income.series, cost.series] if income and cost else amounts[:1], stamps, voice)]
    )
    leading = [view for view in views[: 2 if shape.kind else 1] if not view.series.is_rate]
    columns = sorted(shape.categories, key=lambda column: (column.distinct < 3, column.distinct))[:2]
    figures += [view.largest(column) for view in leading for column in columns]
    return figures + [figure for view in leading for figure in view.surprises(columns[:1])]


def _can_state(series: Series) -> bool:
    if series.shape.across and _NEEDS_CONTEXT.search(series.kind):
        return False
    return series.shape.row_a_period if series.is_rate else not (series.is_level and series.shape.daily)


def _prominence(series: Series) -> list[bool]:
    return [not pattern.search(plain(series.kind)) for pattern in (_INCOME, _COST, _HEADLINE)]


@dataclass(frozen=True)
class View:
    """A series in one period, beside an earlier one if there is any."""

    series: Series
    before: Sequence[Stamp]
    after: Sequence[Stamp]
    voice: Voice

    @property
    def earlier(self) -> str:
        return label(self.before, self.voice.language) if self.before else ""

    @property
    def period(self) -> str:
        return label(self.after, self.voice.language) if self.after else ""

    def total(self, what: str) -> Figure:
        def word(value: Number) -> str:
            if value is None or not (value or self.voice.exact):
                return ""
            return self._say("level" if self.series.is_level else "sum", what=what, value=self._value(value))

        if not self.before:
            return Figure(f"SELECT {self._latest()} {self.series.source()}", word)
        return Figure(
            f"SELECT {self._change()} {self.series.source()}", lambda *cells: self._moved(what, *cells)
        )

    def less(self, cost: Series) -> Figure:
        def net(stamps: Sequence[Stamp]) -> str:
            plus, minus = (f"(SELECT {one.amount(stamps)} {one.source()})" for one in (self.series, cost))
            return f"{plus} - abs({minus}) AS {quoted(label(stamps, self.voice.language))}"

        def word(now: Number, then: Number = None) -> str:
            if not now:
                return ""
            text = self._say(
                "surplus" if now > 0 else "deficit", cost=series_name(cost), value=self._value(abs(now))
            )
            if then:
                text += self._say(
                    "after surplus" if then > 0 else "after deficit", value=self._value(abs(then))
                )
            return text

        return Figure("SELECT " + ", ".join(map(net, filter(None, (self.after, self.before)))), word)

    def largest(self, column: Column) -> Figure:
        def word(who: str | None, value: Number, share: Number, growth: Number = None) -> str:
            if not who or not value or not share or not 0 < share < 100:
                return ""
            group = plain(spaced(column))
            text = self._say("share", group=group, who=who, value=self._value(value), percent=share)
            if growth:
                text += self._say(
                    "since", moved=self._say("up" if growth > 0 else "down"), percent=abs(growth)
                )
            return text

        now = self.series.amount(self.after)
        share = f'round(100 * {now} / nullif(sum({now}) OVER (), 0), 1) AS "% of total"'
        growth = f", {self._percent()} AS {quoted(f'% on {self.earlier}')}" if self.before else ""
        return Figure(self._top(f"{quoted(column.name)}, {self._latest()}, {share}{growth}"), word)

    def fastest(self, column: Column, *, falling: bool) -> Figure:
        def word(who: str, before: Number, after: Number, amount: Number, percent: Number) -> str:
            sentence = self._moved(self._say("mover", who=who), before, after, amount, percent)
            return self._say("fell most" if falling else "rose most", sentence=sentence)

        moved = f"{self.series.amount(self.before)} > 0 AND {self._percent()} {'<' if falling else '>'} 0"
        return Figure(
            f"SELECT {quoted(column.name)}, {self._change()} {self.series.source()} GROUP BY 1"
            f" HAVING {quoted(column.name)} IS NOT NULL AND {moved}"
            f" ORDER BY abs({self._percent()}) DESC, 1 LIMIT 1",
            word,
        )

    def surprises(self, columns: Sequence[Column]) -> Iterator[Figure]:
        shape = self.series.shape
        if self.before:
            yield from map(self._mover, columns)
        if len(shape.held) >= 6 and not self.series.is_level:
            yield self._peak()
        if shape.table.rows >= 20 and (shape.daily or not shape.stamps):
            yield self._outlier()

    def _mover(self, column: Column) -> Figure:
        """The part that moved most, other than the largest, which has its own sentence."""

        def word(who: str | None, before: Number, after: Number, amount: Number, percent: Number) -> str:
            notable = who and abs(percent or 0) >= NOTABLE_PERCENT
            return self._moved(self._say("mover", who=who), before, after, amount, percent) if notable else ""

        now = self.series.amount(self.after)
        return Figure(
            f"SELECT {quoted(column.name)}, {self._change()} {self.series.source()} GROUP BY 1"
            f' QUALIFY {now} < max({now}) OVER () ORDER BY abs("change in total") DESC, 1 LIMIT 1',
            word,
        )

    def _peak(self) -> Figure:
        def word(text: str | None, value: float, times: Number) -> str:
            if not (stamp := read_stamp(text or "")) or (times or 0) < NOTABLE_PEAK:
                return ""
            return self._say(
                "peak", who=label([stamp], self.voice.language), value=self._value(value), times=times
            )

        amount = self.series.amount()
        times = f'round({amount} / nullif(median({amount}) OVER (), 0), 1) AS "times the median"'
        return Figure(self._top(f"{self.series.shape.clock} AS period, {amount} AS total, {times}"), word)

    def _outlier(self) -> Figure:
        def word(value: float, times: Number) -> str:
            return (
                self._say("outlier", value=self._value(value), times=times)
                if (times or 0) >= NOTABLE_ENTRY
                else ""
            )

        most, middle = self.series.amount(function="max"), self.series.amount(function="median")
        times = f'round({most} / nullif({middle}, 0), 1) AS "times the median"'
        return Figure(f"SELECT {most} AS largest, {times} {self.series.source()}", word)

    def _moved(self, what: str, before: Number, after: Number, amount: Number, percent: Number) -> str:
        """A percentage is given only where it means something: between two positive amounts."""
        if before is None or after is None or not (before or after):
            return ""
        comparable = percent and before > 0 and after > 0 and not self.series.is_rate
        text = self._say(
            "steady" if before == after else "change" if comparable else "move",
            what=what,
            before=self._value(before),
            after=self._value(after),
            moved=self._say("rose" if after > before else "fell"),
            percent=abs(percent or 0),
        )
        if self.voice.exact and amount and not self.series.is_rate:
            text += self._say("difference", value=self._value(amount))
        return text

    def _say(self, phrase: str, **values: object) -> str:
        usual = {"what": series_name(self.series), "when": self.voice.when(self.period)}
        return self.voice.say(phrase, **(usual | values), period=self.period, earlier=self.earlier)

    def _value(self, number: float) -> str:
        return self.voice.value(number, self.series)

    def _top(self, columns: str) -> str:
        return f"SELECT {columns} {self.series.source()} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1"

    def _latest(self) -> str:
        return f"{self.series.amount(self.after)} AS {quoted(self.period or 'total')}"

    def _change(self) -> str:
        then, now = self.series.amount(self.before), self.series.amount(self.after)
        changes = f'{now} - {then} AS "change in total", {self._percent()} AS "% change"'
        return f"{then} AS {quoted(self.earlier)}, {self._latest()}, {changes}"

    def _percent(self) -> str:
        then, now = self.series.amount(self.before), self.series.amount(self.after)
        return f"round(100 * ({now} - {then}) / nullif(abs({then}), 0), 1)"
