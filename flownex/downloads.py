"""A file as an answer, from a page or from the API."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def attachment(name: str, content: bytes, content_type: str = "application/octet-stream") -> HttpResponse:
    """Agents and colleagues write these files, so the browser must never open one as a page of ours."""
    disposition = content_disposition_header(as_attachment=True, filename=name.rpartition("/")[2])
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})
