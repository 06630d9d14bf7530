"""Settings: the search engines, their order and keys, and the domains that agents may read."""

import re

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agents.sandbox.domains import clean_domain
from agents.web.engines import ENGINES
from agents.web.engines.engine import Engine
from agents.web.models import WebOptions
from agents.web.options import save_web_options, secret_name, web_options
from agents.web.searching import try_engines
from flownex.web.refusals import noting_refusals, refusals_as_invalid
from flownex.web.tags import localised
from flownex.web.visits import Visit, admin_page
from tenants.secrets import has_secret

_PLACES = [
    ("", gettext_lazy("Off")),
    ("1", gettext_lazy("Ask first")),
    ("2", gettext_lazy("Ask second")),
    ("3", gettext_lazy("Ask third")),
    ("4", gettext_lazy("Ask last")),
]
_ABOUT = {
    "searxng": gettext_lazy("A metasearch server that you can run yourself. It must allow the JSON format."),
    "tavily": gettext_lazy("A hosted search service, paid for by the search."),
    "perplexity": gettext_lazy("A hosted search service, paid for by the search."),
    "duckduckgo": gettext_lazy(
        "Needs no key, but is unofficial and may refuse at any time. Check its terms."
    ),
}


class DomainsField(forms.CharField):
    widget = forms.Textarea({"rows": 3, "placeholder": "example.com"})

    def clean(self, value: str | None) -> list[str]:
        typed = re.findall(r"[^\s,;，；、]+", super().clean(value))
        try:
            return list(dict.fromkeys(map(clean_domain, typed)))
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class SearchForm(forms.Form):
    searxng_url = forms.CharField(label=gettext_lazy("Address"), required=False, max_length=2_000)
    advanced = forms.BooleanField(required=False)
    cache_hours = forms.IntegerField(
        label=gettext_lazy("Keep results for (hours)"),
        min_value=0,
        max_value=24 * 30,
        help_text=gettext_lazy("A repeated query is answered from here. 0 keeps nothing."),
    )
    allowed_domains = DomainsField(
        label=gettext_lazy("Allowed domains"),
        required=False,
        max_length=20_000,
        help_text=gettext_lazy("If you list any, agents read only these, and may follow links among them."),
    )
    denied_domains = DomainsField(
        label=gettext_lazy("Denied domains"),
        required=False,
        max_length=20_000,
        help_text=gettext_lazy("Never read. One on a line; each includes its subdomains."),
    )

    def __init__(self, data: QueryDict | None, options: WebOptions) -> None:
        lists = {name: "\n".join(getattr(options, name)) for name in ("allowed_domains", "denied_domains")}
        places = {name: str(place) for place, name in enumerate(options.engines, start=1)}
        super().__init__(data, initial={**vars(options), **lists, **places})
        if ENGINES["searxng"].from_settings():
            self.fields["searxng_url"].widget.attrs["placeholder"] = _("The operator’s server")
        for engine in ENGINES.values():
            self.fields[engine.name] = forms.ChoiceField(label=_("Use"), choices=_PLACES, required=False)
            if engine.keyed_url:
                self._add_key(engine)

    def _add_key(self, engine: Engine) -> None:
        stored = has_secret(secret_name(engine.name))
        held = _("Stored") if stored else _("The operator’s key") if engine.from_settings() else ""
        self.fields[f"{engine.name}_key"] = forms.RegexField(
            r"^[!-~]+$",
            label=_("API key"),
            required=False,
            strip=True,
            max_length=500,
            error_messages={"invalid": _("A key has no spaces, and only Latin letters, digits and signs.")},
            widget=forms.PasswordInput({"autocomplete": "new-password", "placeholder": held}),
        )
        if stored:
            self.fields[f"{engine.name}_forget"] = forms.BooleanField(required=False)

    def engines(self) -> list[dict[str, object]]:
        parts = {"place": "", "key": "_key", "url": "_url", "forget": "_forget"}
        return [
            {"title": engine.title, "about": _ABOUT[name]}
            | {part: self[name + end] for part, end in parts.items() if name + end in self.fields}
            for name, engine in ENGINES.items()
        ]

    def clean_searxng_url(self) -> str:
        from tenants.outbound.network import check_address

        with refusals_as_invalid():
            return check_address(typed) if (typed := self.cleaned_data["searxng_url"]) else ""


@admin_page("GET", "HEAD", "POST")
def search(visit: Visit) -> HttpResponse:
    options = web_options()
    form = SearchForm(visit.posted, options)
    if form.is_valid():
        with noting_refusals(form):
            _save(visit, form, options)
            return redirect(visit.url("search_settings"))
    return visit.render("administration/search.html", {"form": form}, status=400 if form.errors else 200)


def _save(visit: Visit, form: SearchForm, options: WebOptions) -> None:
    given = form.cleaned_data
    options.engines = sorted((name for name in ENGINES if given[name]), key=lambda name: given[name])
    for name in SearchForm.base_fields:
        setattr(options, name, given[name])
    typed = {name: given.get(f"{name}_key", "") for name in ENGINES}
    keys = {name: key for name, key in typed.items() if key or given.get(f"{name}_forget")}
    save_web_options(options=options, keys=keys, actor=visit.member.user)
    messages.success(visit.request, _("The settings were saved."))
    for asked in try_engines() if "test" in visit.request.POST else ():
        if asked.problem:
            messages.error(
                visit.request,
                _("%(engine)s: %(problem)s.") % {"engine": asked.engine, "problem": localised(asked.problem)},
            )
        else:
            messages.success(
                visit.request, _("%(engine)s answered. Results: %(found)s.") % asked.model_dump()
            )
