"""Set a model's price, the budget that tasks start with, and the month's budget."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from agents.models import ModelEndpoint, Profile
from flownex.web.amounts import CapsForm, MoneyField, meters
from flownex.web.visits import Visit, admin_page
from graphs import control
from graphs.limits.budgets import Limits, set_price, set_tenant_limits, spent_this_month, tenant_limits
from graphs.models import Budget, Price
from knowledge.storable import storable


class PriceForm(forms.Form):
    model = forms.CharField(label=_("Model"), max_length=200, help_text=_("As the provider names it."))
    input = MoneyField(label=_("Input"))
    cached_input = MoneyField(
        label=_("Cached input"), required=False, help_text=_("Empty for the input price.")
    )
    output = MoneyField(label=_("Output"))


@admin_page("GET", "HEAD", "POST")
def price(visit: Visit) -> HttpResponse:
    model = storable(visit.request.GET.get("model", ""))
    stored = Price.objects.filter(model=model).first() or Price(model=model)
    form = PriceForm(visit.posted, initial=forms.model_to_dict(stored))
    if not form.is_valid():
        return visit.render("administration/price.html", {"form": form}, status=400 if form.errors else 200)
    typed = form.cleaned_data
    cached = typed["input"] if typed["cached_input"] is None else typed["cached_input"]
    set_price(**typed | {"cached_input": cached}, actor=visit.member.user)
    messages.success(visit.request, _("The price was saved."))
    return redirect(visit.url("agents"))


@admin_page("GET", "HEAD", "POST")
def task_budget(visit: Visit) -> HttpResponse:
    form = CapsForm(visit.posted, caps=tenant_limits(Budget.Period.TASK))
    if not form.is_valid():
        status = 400 if form.errors else 200
        return visit.render("administration/task_budget.html", {"form": form}, status=status)
    set_tenant_limits(period=Budget.Period.TASK, limits=form.limits, actor=visit.member.user)
    messages.success(visit.request, _("The budget was saved."))
    _warn_of_unpriced(visit, form.limits)
    return redirect(visit.url("agents"))


@admin_page("GET", "HEAD", "POST")
def month_budget(visit: Visit) -> HttpResponse:
    caps = tenant_limits(Budget.Period.MONTH)
    form = CapsForm(visit.posted, caps=caps)
    back = visit.url("inbox" if "request" in visit.request.GET else "agents")
    if not form.is_valid():
        context = {
            "form": form,
            "meters": meters(spent_this_month(), caps),
            "waiting": control.waiting_for_month().count(),
            "back": back,
        }
        return visit.render("administration/month_budget.html", context, status=400 if form.errors else 200)
    if resumed := control.set_month_budget(limits=form.limits, actor=visit.member.user):
        news = ngettext(
            "The budget was saved, and %(count)d task was resumed.",
            "The budget was saved, and %(count)d tasks were resumed.",
            resumed,
        )
        messages.success(visit.request, news % {"count": resumed})
    else:
        messages.success(visit.request, _("The budget was saved."))
    _warn_of_unpriced(visit, form.limits)
    return redirect(back)


def unpriced_models() -> list[str]:
    in_use = {settings.FLOWNEX_MODEL, settings.FLOWNEX_JUDGE_MODEL, settings.FLOWNEX_ARBITER_MODEL}
    for kind in (ModelEndpoint, Profile):
        in_use.update(kind.objects.values_list("model", flat=True))
    return sorted(in_use - {"", *Price.objects.values_list("model", flat=True)})


def _warn_of_unpriced(visit: Visit, limits: Limits) -> None:
    if limits.max_cost is not None and (names := unpriced_models()):
        warning = _("Add a price for %(models)s. Under a cap on cost, a model with none pauses its task.")
        messages.error(visit.request, warning % {"models": ", ".join(names)})
