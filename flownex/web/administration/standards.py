"""Settings: the templates and policies that analysts can pick for a new task."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from flownex.downloads import attachment
from flownex.web.administration.lists import Listing
from flownex.web.refusals import noting_refusals
from flownex.web.visits import Visit, admin_page
from graphs.models import Standard
from graphs.standards import MOST_MB, remove_standard, save_standard, standards


class StandardForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("A name in use replaces that one."))
    use = forms.ChoiceField(
        label=_("Kind"),
        choices=Standard.Use.choices,
        help_text=_("A template gives a report its outline. A policy gives rules to keep."),
    )
    file = forms.FileField(
        label=_("File"), help_text=format_lazy(_("One document, of up to {} MB."), MOST_MB)
    )


@admin_page("GET", "HEAD", "POST")
def page(visit: Visit) -> HttpResponse:
    form = StandardForm(visit.posted, visit.request.FILES or None)
    if form.is_valid():
        name, use, file = (form.cleaned_data[field] for field in form.fields)
        with noting_refusals(form, "file"):
            save_standard(name=name, use=use, file_name=file.name, stream=file, actor=visit.member.user)
            messages.success(visit.request, _("%(name)s was saved.") % {"name": name})
            return redirect(visit.url("standards"))
    context = {"form": form, "saved": Listing("saved", standards(), visit.request.GET)}
    return visit.render("administration/standards.html", context, status=400 if form.errors else 200)


@admin_page("GET", "HEAD")
def download(visit: Visit, standard_id: int) -> HttpResponse:
    standard = get_object_or_404(Standard.objects, pk=standard_id)
    return attachment(standard.file_name, standard.content)


@admin_page("POST")
def remove(visit: Visit, standard_id: int) -> HttpResponse:
    remove_standard(standard=get_object_or_404(standards(), pk=standard_id), actor=visit.member.user)
    messages.success(visit.request, _("It was removed. Tasks that used it keep their copy."))
    return redirect(visit.url("standards"))
