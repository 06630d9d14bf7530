"""Add, edit, test and remove a model endpoint."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_variables

from agents import endpoint_changes as changes
from agents.endpoints import Model, key_name, model_at, servers_model
from agents.models import ModelEndpoint
from flownex.web.amounts import WholeField
from flownex.web.refusals import noting_refusals, refusals_as_invalid, telling_refusals
from flownex.web.visits import Visit, admin_page
from tenants.secrets import has_secret

LARGEST_WINDOW = 10_000_000
KNOWN_ADDRESSES = {
    "OpenAI": "https://api.openai.com/v1",
    "Azure OpenAI": "https://NAME.openai.azure.com/openai/v1",
    "DeepSeek": "https://api.deepseek.com",
    "Qwen": "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    "Ollama": "http://localhost:11434/v1",
    "vLLM": "http://localhost:8000/v1",
    "llama.cpp": "http://localhost:8080/v1",
}


class EndpointForm(forms.Form):
    url = forms.CharField(
        label=_("Address"),
        max_length=500,
        widget=forms.TextInput({"list": "known-addresses", "inputmode": "url", "autocomplete": "off"}),
        help_text=_("Of any service that speaks OpenAI’s Chat Completions. Most end in /v1."),
    )
    model = forms.CharField(
        label=_("Model"), max_length=200, help_text=_("As the provider names it. On Azure, the deployment.")
    )
    name = forms.CharField(
        label=_("Name"),
        max_length=200,
        required=False,
        help_text=_("What analysts see. Empty for the model’s."),
    )
    key = forms.CharField(
        label=_("Key"),
        max_length=4_000,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("Stored encrypted, and never shown again. A local server may need none."),
    )
    forget_key = forms.BooleanField(label=_("Remove the stored key"), required=False)
    context_tokens = WholeField(
        label=_("Context window, in tokens"),
        min_value=changes.SMALLEST_WINDOW,
        max_value=LARGEST_WINDOW,
        help_text=_("No request is larger, its reply included."),
    )
    chunk_tokens = WholeField(
        label=_("Chunk size, in tokens"),
        required=False,
        min_value=changes.SMALLEST_CHUNK,
        max_value=LARGEST_WINDOW,
        help_text=_("Evidence in one request. Empty follows the window."),
    )
    is_default = forms.BooleanField(
        label=_("Use it unless a task or a profile names another"), required=False
    )

    def __init__(self, data: QueryDict | None, *, endpoint: ModelEndpoint) -> None:
        super().__init__(data, initial=forms.model_to_dict(endpoint))
        if endpoint.pk and has_secret(key_name(endpoint)):
            self.fields["key"].help_text = _("A key is stored. Empty keeps it, for this address only.")
        else:
            del self.fields["forget_key"]

    def clean_url(self) -> str:
        return self._tidied("url", changes.tidy_address)

    def clean_key(self) -> str:
        return self._tidied("key", changes.tidy_key)

    def _tidied(self, name: str, tidy: Callable[[str], str]) -> str:
        with refusals_as_invalid():
            return tidy(self.cleaned_data[name])


@admin_page("GET", "HEAD", "POST")
@sensitive_variables()
def endpoint(visit: Visit, endpoint_id: int | None = None) -> HttpResponse:
    edited = ModelEndpoint(is_default=not ModelEndpoint.objects.exists())
    if endpoint_id is not None:
        edited = get_object_or_404(ModelEndpoint.objects, pk=endpoint_id)
    form = EndpointForm(visit.posted, endpoint=edited)
    if form.is_valid():
        typed: dict[str, Any] = dict(form.cleaned_data)
        key, forget = typed.pop("key"), typed.pop("forget_key", False)
        for name, value in (typed | {"name": typed["name"] or typed["model"]}).items():
            setattr(edited, name, value)
        with noting_refusals(form):
            changes.save_endpoint(
                endpoint=edited, key=key or ("" if forget else None), actor=visit.member.user
            )
            messages.success(visit.request, _("The endpoint %(name)s was saved.") % {"name": edited.name})
            return redirect(visit.url("agents"))
    if form.errors and "key" not in form.errors and visit.request.POST.get("key"):
        form.add_error("key", _("A key is never sent back to the browser. Enter it again."))
    context = {"form": form, "endpoint": edited, "known": KNOWN_ADDRESSES}
    return visit.render("administration/endpoint.html", context, status=400 if form.errors else 200)


@admin_page("POST")
def try_endpoint(visit: Visit, endpoint_id: int) -> HttpResponse:
    return _try(visit, model_at(get_object_or_404(ModelEndpoint.objects, pk=endpoint_id)))


@admin_page("POST")
def try_servers_model(visit: Visit) -> HttpResponse:
    return _try(visit, servers_model())


@admin_page("GET", "HEAD", "POST")
def remove_endpoint(visit: Visit, endpoint_id: int) -> HttpResponse:
    removed = get_object_or_404(ModelEndpoint.objects, pk=endpoint_id)
    if visit.posted is None:
        return visit.render("administration/remove_endpoint.html", {"endpoint": removed})
    with telling_refusals(visit):
        changes.remove_endpoint(endpoint=removed, actor=visit.member.user)
        messages.success(visit.request, _("The endpoint %(name)s was removed.") % {"name": removed.name})
    return redirect(visit.url("agents"))


def _try(visit: Visit, model: Model) -> HttpResponse:
    if problem := changes.try_model(model=model, actor=visit.member.user):
        messages.error(visit.request, problem)
    else:
        messages.success(visit.request, _("The model %(name)s answered.") % {"name": model.name})
    return redirect(visit.url("agents"))
