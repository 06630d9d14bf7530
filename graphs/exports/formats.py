"""The forms in which a task can be exported. A format is one module and one line in `FORMATS`."""

from dataclasses import dataclass
from importlib import import_module

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from graphs.exports.edition import Edition
from tenants.refusal import Refusal

_OFFICE = "application/vnd.openxmlformats-officedocument"


@dataclass(frozen=True)
class Format:
    label: str | Promise
    suffix: str
    content_type: str
    module: str = ""  # in `graphs.exports`. Named, since some take long to import

    @property
    def needs_report(self) -> bool:
        return bool(self.module)

    @property
    def binary(self) -> bool:
        return not self.content_type.startswith(("text/", "application/json"))

    def render(self, edition: Edition) -> bytes:
        return bytes(import_module(f"graphs.exports.{self.module}").render(edition))


FORMATS = {
    "docx": Format(_("Word document"), ".docx", f"{_OFFICE}.wordprocessingml.document", "word"),
    "pdf": Format(_("PDF"), ".pdf", "application/pdf", "pdf"),
    "pptx": Format(_("PowerPoint deck"), ".pptx", f"{_OFFICE}.presentationml.presentation", "deck"),
    "xlsx": Format(_("Excel workbook"), ".xlsx", f"{_OFFICE}.spreadsheetml.sheet", "workbook"),
    "html": Format(_("Web page with evidence"), ".html", "text/html; charset=utf-8", "webpage"),
    "md": Format(_("Markdown"), ".md", "text/markdown; charset=utf-8", "markdown"),
    "txt": Format(_("Plain reply"), ".txt", "text/plain; charset=utf-8", "reply"),
    "bundle": Format(_("Evidence bundle"), ".zip", "application/zip", "bundle"),
    "json": Format(_("The task as JSON"), ".json", "application/json"),
}


def format_named(name: str) -> Format:
    if found := FORMATS.get(name.strip().lower()):
        return found
    message = _("The format “%(name)s” is not available. Choose from: %(names)s.")
    raise Refusal(message % {"name": name[:40], "names": ", ".join(FORMATS)})
