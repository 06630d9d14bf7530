"""The three ways in which a page shows an action's refusal. The rest of the block is then left out."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.contrib import messages

from flownex.web.visits import Visit
from tenants.refusal import Refusal


@contextmanager
def telling_refusals(visit: Visit) -> Iterator[None]:
    """At the top of the next page."""
    try:
        yield
    except Refusal as refusal:
        messages.error(visit.request, str(refusal))


@contextmanager
def noting_refusals(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """On the form, which keeps what was typed."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(field, str(refusal))


@contextmanager
def refusals_as_invalid() -> Iterator[None]:
    """On the field that is being cleaned."""
    try:
        yield
    except Refusal as refusal:
        raise forms.ValidationError(str(refusal)) from None
