"""Tokens, money and working time: typed into a form, and shown against their caps."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from graphs.limits.budgets import Amount, Limits, limits_of, spent_by
from graphs.limits.estimates import Estimate
from graphs.models import TaskGraph

# Any other comma may be a decimal one, so it is refused and not guessed at.
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


class _Typed(forms.Field):
    """A number in a text box: browsers drop the commas from a number box, and show no bad value in one."""

    widget = forms.TextInput(attrs={"inputmode": "decimal", "autocomplete": "off"})

    def prepare_value(self, value: Any) -> Any:
        return f"{Decimal(value).normalize():,f}" if isinstance(value, int | Decimal) else value

    def to_python(self, value: Any) -> Any:
        text = str(value or "").strip()
        return super().to_python(text.replace(",", "") if _GROUPED.fullmatch(text) else text)


class WholeField(_Typed, forms.IntegerField):
    widget = _Typed.widget


class MoneyField(_Typed, forms.DecimalField):
    widget = _Typed.widget

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_digits=12, decimal_places=4, **options)


class CapsForm(forms.Form):
    max_tokens = WholeField(label=gettext_lazy("Tokens"), required=False, min_value=0, max_value=10**15)
    max_cost = MoneyField(label=gettext_lazy("Cost"), required=False)
    max_seconds = WholeField(
        label=gettext_lazy("Working time, in seconds"), required=False, min_value=0, max_value=10**9
    )

    def __init__(self, data: QueryDict | None = None, *, caps: Limits, auto_id: str = "id_%s") -> None:
        super().__init__(data, initial=caps.model_dump(), auto_id=auto_id)

    @property
    def limits(self) -> Limits:
        return Limits(**self.cleaned_data)


@dataclass(frozen=True)
class Meter:
    name: str  # of the amount: tokens, cost or seconds
    label: str
    spent: str
    cap: str
    estimate: str
    percent: int  # of the cap


def meters(spent: Amount, caps: Limits, estimate: Estimate | None = None) -> list[Meter]:
    found = []
    for name, (label, show) in MEASURES.items():
        used, cap, guess = getattr(spent, name), getattr(caps, f"max_{name}"), getattr(estimate, name, None)
        meter = Meter(
            name=name,
            label=str(label),
            spent=show(used),
            cap="" if cap is None else show(cap),
            estimate="" if guess is None else show(guess),
            percent=min(100, int(100 * used / cap)) if cap else 100,
        )
        found.append(meter)
    return found


def task_meters(task: TaskGraph) -> list[Meter]:
    """Without those that say nothing, such as the cost of a model that has no price."""
    spent, estimate = spent_by(task), task.estimate and Estimate.model_validate(task.estimate)
    return [
        meter
        for meter in meters(spent, limits_of(task), estimate)
        if getattr(spent, meter.name) or meter.cap or meter.estimate
    ]


def whole(number: int) -> str:
    return f"{number:,}"


def money(amount: Decimal) -> str:
    """In the tenant's one currency, so with no sign. A small amount keeps four places."""
    return re.sub(r"0{1,2}$", "", f"{amount:,.4f}") if amount < 1 else f"{amount:,.2f}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return _("%(seconds).1f s") % {"seconds": seconds}
    if seconds < 3600 and seconds % 60 < 1:
        return _("%(minutes)d min") % {"minutes": seconds // 60}
    if seconds < 3600:
        return _("%(minutes)d min %(seconds)d s") % {"minutes": seconds // 60, "seconds": seconds % 60}
    return _("%(hours)d h %(minutes)d min") % {"hours": seconds // 3600, "minutes": seconds % 3600 // 60}


MEASURES: dict[str, tuple[Any, Any]] = {
    "tokens": (gettext_lazy("Tokens"), whole),
    "cost": (gettext_lazy("Cost"), money),
    "seconds": (gettext_lazy("Working time"), duration),
}
