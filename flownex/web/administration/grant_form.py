"""The form for one grant. It offers only the limits that the tool can have."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from pydantic import TypeAdapter, ValidationError

from agents.sandbox.bounds import LONGEST_WINDOW, Bounds, Domain, Folder, Range, Rate
from agents.tools.tool import Tool
from flownex.web.amounts import WholeField

MOST_ITEMS = 500
SCOPES = {"tenant": _("in all tasks together"), "task": _("in each task"), "node": _("in each node")}

_SEPARATORS = re.compile(r"[\s,;，；、]+")


class ListField(forms.CharField):
    """One item a line. Empty is no limit."""

    widget = forms.Textarea(attrs={"rows": 3, "spellcheck": "false"})

    def __init__(
        self, *, item: Any = str, split: Callable[[str], list[str]] = str.splitlines, **options: Any
    ) -> None:
        super().__init__(required=False, max_length=50_000, **options)
        self._item, self._split = TypeAdapter(item), split

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> tuple[str, ...] | None:
        items = [item.strip() for item in self._split(super().clean(value)) if item.strip()]
        if len(items) > MOST_ITEMS:
            raise forms.ValidationError(_("A list has at most %(most)s items.") % {"most": MOST_ITEMS})
        try:
            return tuple(dict.fromkeys(map(self._item.validate_python, items))) or None
        except ValidationError as error:
            raise forms.ValidationError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


class GrantForm(forms.Form):
    allowed = forms.BooleanField(label=_("The role may use this tool"), required=False)
    folders = ListField(
        item=Folder,
        label=_("Only these folders"),
        help_text=_("One a line: own, inputs, shared or project, or one below them, such as own/notes."),
    )
    domains = ListField(
        item=Domain,
        split=_SEPARATORS.split,
        label=_("Only these domains"),
        help_text=_("Each covers its subdomains, and holds for redirects too."),
    )
    blocked_domains = ListField(item=Domain, split=_SEPARATORS.split, label=_("Never these domains"))
    collections = forms.MultipleChoiceField(
        label=_("Only these collections"),
        required=False,
        widget=forms.CheckboxSelectMultiple(attrs={"class": "ticks"}),
        help_text=_("With none ticked, it reads all of a task’s sources."),
    )
    whole_role = forms.BooleanField(
        label=_("Set the same collections for this role’s other tools that read documents"), required=False
    )
    tables = ListField(label=_("Only these tables"), help_text=_("One a line, by its name in SQL."))

    def __init__(
        self,
        data: QueryDict | None,
        *,
        tool: Tool[Any, Any],
        allowed: bool,
        bounds: Bounds,
        collections: Mapping[str, str],
    ) -> None:
        super().__init__(data, initial={"allowed": allowed, **dict(bounds)})
        choice: Any = self.fields["collections"]
        choice.choices = list(collections.items())
        self._kinds = [name for name in self.fields if name.removeprefix("blocked_") in tool.limited_by]
        self.fields = {name: self.fields[name] for name in ("allowed", "whole_role", *self._kinds)}
        self._numeric = {name: _is_numeric(schema) for name, schema in tool.properties.items()}
        for name, numeric in self._numeric.items():
            self._add_argument(name, bounds, numeric=numeric)
        self._rates = range(len(bounds.rates) + 1)
        for place, rate in zip(self._rates, (*bounds.rates, None), strict=True):
            self._add_rate(place, rate)

    def limits(self) -> Iterator[forms.BoundField]:
        return (self[name] for name in self._kinds)

    def ranges(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith(("min-", "max-"))]

    def choices(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith("choices-")]

    def has_choices(self) -> bool:
        return any(field.value() or field.errors for field in self.choices())

    def rates(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}-{place}"] for part in ("calls", "seconds", "per")] for place in self._rates]

    def bounds(self) -> Bounds:
        given = self.cleaned_data
        spans = {
            name: Range(min=given[f"min-{name}"], max=given[f"max-{name}"])
            for name, numeric in self._numeric.items()
            if numeric
        }
        return Bounds(
            **{name: given[name] for name in self._kinds if given[name]},
            ranges={name: span for name, span in spans.items() if span != Range()},
            choices={
                name: given[f"choices-{name}"] for name in self._numeric if given.get(f"choices-{name}")
            },
            rates=tuple(
                Rate(calls=calls, seconds=given[f"seconds-{n}"] or 60, per=given[f"per-{n}"] or "tenant")
                for n in self._rates
                if (calls := given[f"calls-{n}"])
            ),
        )

    def _add_argument(self, name: str, bounds: Bounds, *, numeric: bool) -> None:
        self.fields[f"choices-{name}"] = ListField(label=name, initial=bounds.choices.get(name))
        if numeric:
            span = bounds.ranges.get(name, Range())
            for end, label in (("min", _("%(name)s, at least")), ("max", _("%(name)s, at most"))):
                value = getattr(span, end)
                self.fields[f"{end}-{name}"] = forms.FloatField(
                    label=label % {"name": name},
                    required=False,
                    initial=None if value is None else f"{value:.15g}",
                )

    def _add_rate(self, place: int, rate: Rate | None) -> None:
        shown = rate or Rate(calls=1)
        self.fields[f"calls-{place}"] = WholeField(
            label=_("Most calls"),
            required=False,
            min_value=1,
            max_value=1_000_000,
            initial=rate and rate.calls,
        )
        self.fields[f"seconds-{place}"] = WholeField(
            label=_("Within seconds"),
            required=False,
            min_value=1,
            max_value=LONGEST_WINDOW,
            initial=shown.seconds,
        )
        self.fields[f"per-{place}"] = forms.ChoiceField(
            label=_("Counted"), required=False, choices=list(SCOPES.items()), initial=shown.per
        )


def _is_numeric(schema: Any) -> bool:
    """Of an argument's JSON schema, which an outside server may have written."""
    if not isinstance(schema, Mapping):
        return False
    kinds, others = schema.get("type"), schema.get("anyOf")
    inner = [schema.get("items"), *(others if isinstance(others, list) else ())]
    named = kinds if isinstance(kinds, list) else [kinds]
    return "integer" in named or "number" in named or any(map(_is_numeric, inner))
