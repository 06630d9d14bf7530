"""The estimate that the New task page shows for the files and collections chosen so far."""

from contextlib import suppress
from uuid import UUID

from django.http import HttpResponse

from flownex.web.visits import Visit, member_page
from graphs.briefs import read_length
from graphs.limits.estimates import estimate_task
from knowledge.access import open_collections
from knowledge.library import sources_in
from tenants.refusal import Refusal


@member_page("GET", "HEAD")
def estimate(visit: Visit) -> HttpResponse:
    query, size, words = visit.request.GET, 0, None
    with suppress(ValueError):
        size = max(int(query.get("bytes", "0")), 0)
        chosen = open_collections(visit.member).filter(
            pk__in=[UUID(pk) for pk in query.getlist("collections")]
        )
        size += sum(version.size for version in sources_in(chosen, besides=()))
    with suppress(Refusal):
        words = read_length(query.get("length", ""))
    found = estimate_task(source_bytes=size, choice=query.get("model", ""), words=words) if size else None
    return visit.render("tasks/estimate.html", {"estimate": found})
