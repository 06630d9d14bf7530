"""The New task page, and the sample. Files are stored as they arrive, so a refusal loses none of them."""

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, cast
from uuid import UUID

from django import forms
from django.core import signing
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from agents.endpoints import choose_model
from flownex.web.amounts import CapsForm
from flownex.web.library.collections import upload_limits
from flownex.web.plans.brief import BriefFields
from flownex.web.refusals import noting_refusals, refusals_as_invalid, telling_refusals
from flownex.web.tasks.model_choice import model_choices, profiles_models
from flownex.web.visits import Visit, member_page
from graphs.files.projects import open_projects
from graphs.limits.budgets import Limits
from graphs.models import Project, SavedPlaybook, Source, TaskGraph
from graphs.playbooks import playbooks
from graphs.preferences import review_rules
from graphs.research import engine_titles
from graphs.samples import create_sample_task
from graphs.standards import copy_standard, standards
from graphs.tasks import check_goal, create_task
from knowledge.documents import add_upload, create_collection
from knowledge.library import listed_collections
from knowledge.models import DocumentVersion
from tenants.models import Member
from tenants.refusal import Refusal

Use = Source.Use


@dataclass(frozen=True)
class Upload:
    use: str
    version: DocumentVersion


def playbook_title(name: str) -> str:
    playbook = playbooks().get(name)
    return playbook.title.get("zh" if get_language().startswith("zh") else "en", name) if playbook else name


def _playbook_choices() -> list[tuple[str, str]]:
    names = [*playbooks(), *SavedPlaybook.objects.order_by("name").values_list("name", flat=True)]
    return [("", _("Let the Planner choose")), *((name, playbook_title(name)) for name in names)]


def _review_choices() -> list[tuple[str, object]]:
    rules = review_rules()
    return [(mode, label) for mode, label in TaskGraph.Review.choices if rules.at_least(mode) == mode]


class TaskForm(BriefFields):
    goal = forms.CharField(required=False)
    playbook = forms.ChoiceField(label=gettext_lazy("Playbook"), choices=_playbook_choices, required=False)
    project = forms.ModelChoiceField(
        Project._base_manager.none(),
        label=gettext_lazy("Project"),
        required=False,
        empty_label=gettext_lazy("None"),
        help_text=gettext_lazy(
            "Agents can read its files. The results are kept there, for its members to read."
        ),
        error_messages={"invalid_choice": gettext_lazy("The chosen project is not open to you.")},
    )
    model = forms.ChoiceField(label=gettext_lazy("Who does the work"), required=False)
    review = forms.ChoiceField(
        label=gettext_lazy("Human review"),
        choices=_review_choices,
        required=False,
        help_text=gettext_lazy("What a reviewer must approve before the task goes on."),
        error_messages={"invalid_choice": gettext_lazy("Your admin requires more review than that.")},
    )
    web = forms.BooleanField(required=False)
    nonce = forms.CharField(widget=forms.HiddenInput, required=False, initial=secrets.token_hex)
    collections = forms.MultipleChoiceField(
        required=False,
        error_messages={"invalid_choice": gettext_lazy("A chosen collection is not open to you.")},
    )
    standards = forms.MultipleChoiceField(
        required=False,
        error_messages={"invalid_choice": gettext_lazy("A chosen template or policy has been removed.")},
    )
    max_tokens, max_cost, max_seconds = (CapsForm.base_fields[name] for name in Limits.model_fields)

    def __init__(self, member: Member, data: QueryDict | None = None, ticked: Sequence[str] = ()) -> None:
        super().__init__(data, initial={"collections": ticked})
        self.projects = cast("forms.ModelChoiceField[Project]", self.fields["project"]).queryset = (
            open_projects(member)
        )
        cast(forms.ChoiceField, self.fields["model"]).choices = model_choices()
        self.engines = engine_titles()
        self.offered = {str(collection.pk): collection for collection in listed_collections(member)}
        cast(forms.ChoiceField, self.fields["collections"]).choices = [(pk, pk) for pk in self.offered]
        self.saved = {str(standard.pk): standard for standard in standards()}
        cast(forms.ChoiceField, self.fields["standards"]).choices = [(pk, pk) for pk in self.saved]

    def caps(self) -> list[forms.BoundField]:
        return [self[name] for name in Limits.model_fields]

    def clean_goal(self) -> str:
        with refusals_as_invalid():
            return check_goal(self.cleaned_data["goal"])


@member_page("GET", "HEAD", "POST")
def new_task(visit: Visit) -> HttpResponse:
    if visit.request.method != "POST":
        form = TaskForm(visit.member, ticked=visit.request.GET.getlist("collections"))
        form.initial["project"] = visit.request.GET.get("project")
        return _show(visit, form, [])
    form = TaskForm(visit.member, visit.request.POST)
    uploads = _receive(visit, form, _kept(visit, form))
    if form.is_valid():
        with noting_refusals(form):
            return redirect(visit.url("task", _start(visit, form, uploads).pk))
    return _show(visit, form, uploads)


@member_page("POST")
def sample(visit: Visit) -> HttpResponse:
    chinese = visit.request.POST.get("language") == "zh"
    with telling_refusals(visit):
        task = create_sample_task(creator=visit.member.user, language="zh" if chinese else "en")
        return redirect(visit.url("task", task.pk))
    return redirect(visit.url("tasks"))


def _show(visit: Visit, form: TaskForm, uploads: list[Upload]) -> HttpResponse:
    signer = _signer(visit)
    context = {
        "form": form,
        "kept": {
            use: [(version, signer.sign(f"{use}/{version.pk}")) for version in _used_as(use, uploads)]
            for use in Use.values
        },
        **upload_limits(),
        "capped": any(field.value() for field in form.caps()),
        "model": choose_model().name,
        "profiles_models": profiles_models(),
    }
    return visit.render("tasks/new.html", context, status=422 if form.errors else 200)


def _signer(visit: Visit) -> signing.Signer:
    """A kept file comes back as a signed receipt, so nobody can name a document that they did not upload."""
    return signing.Signer(salt=f"flownex.upload.{visit.member.pk}")


def _kept(visit: Visit, form: TaskForm) -> list[Upload]:
    uses = {}
    for receipt in visit.request.POST.getlist("kept"):
        with suppress(signing.BadSignature):
            use, version_id = _signer(visit).unsign(receipt).split("/")
            uses[version_id] = use
    versions = DocumentVersion.objects.filter(pk__in=uses).select_related("document").order_by("created_at")
    if len(versions) < len(uses):
        form.add_error(None, _("Files that were uploaded over a week ago have been deleted. Add them again."))
    return [Upload(uses[str(version.pk)], version) for version in versions]


def _receive(visit: Visit, form: TaskForm, kept: list[Upload]) -> list[Upload]:
    """The kept files and the new ones. A new file takes the place of a kept one of its name."""
    if not visit.request.FILES:
        return kept
    collection = create_collection(name="Uploads")
    new: dict[UUID, Upload] = {}
    for use in Use.values:
        for file in visit.request.FILES.getlist(use):
            with noting_refusals(form):
                versions = add_upload(
                    collection=collection, name=file.name or "", stream=cast(IO[bytes], file), beside=True
                )
                new |= {version.pk: Upload(use, version) for version in versions}
    replaced = {upload.version.document.name for upload in new.values()}
    return [*(upload for upload in kept if upload.version.document.name not in replaced), *new.values()]


def _start(visit: Visit, form: TaskForm, uploads: list[Upload]) -> TaskGraph:
    if picked := [form.saved[pk] for pk in form.cleaned_data["standards"]]:
        copies = create_collection(name="Uploads")
        uploads = [*uploads, *(Upload(one.use, copy_standard(one, copies)) for one in picked)]
    templates, drafts = _used_as(Use.TEMPLATE, uploads), _used_as(Use.DRAFT, uploads)
    if len(templates) > 1 or len(drafts) > 1:
        raise Refusal(_("A task takes one template, and one draft. Untick the others."))
    # A double click makes one task. The same form sent again with other content makes another.
    content = [form.cleaned_data, [(upload.use, upload.version.digest) for upload in uploads]]
    return create_task(
        creator=visit.member.user,
        goal=form.cleaned_data["goal"],
        sources=_used_as(Use.SOURCE, uploads),
        collections=[form.offered[pk] for pk in form.cleaned_data["collections"]],
        project=form.cleaned_data["project"],
        limits=Limits(**{field.name: form.cleaned_data[field.name] for field in form.caps()}),
        policies=_used_as(Use.POLICY, uploads),
        template=templates[0] if templates else None,
        draft=drafts[0] if drafts else None,
        playbook=form.cleaned_data["playbook"],
        **form.brief_arguments(),
        web=form.cleaned_data["web"],
        review=form.cleaned_data["review"] or TaskGraph.Review.NONE,
        model=form.cleaned_data["model"],
        idempotency_key=hashlib.sha256(repr(content).encode()).hexdigest(),
    )


def _used_as(use: str, uploads: list[Upload]) -> list[DocumentVersion]:
    return [upload.version for upload in uploads if upload.use == use]
