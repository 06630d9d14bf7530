"""What a tool was asked, or why it refused or failed.

These words can come from an agent, and so from a source. They are kept with a step, which a purge empties,
and the event holds only that step's id.
"""

from collections.abc import Iterable

from audit.models import Event
from graphs.models import Step


def call_details(events: Iterable[Event]) -> dict[int, str]:
    """By event id. An event that has no such words is left out."""
    steps = {
        event.pk: event.content["data"].get("cause") or event.content["data"].get("step") for event in events
    }
    words = dict(
        Step.objects.filter(pk__in=steps.values()).exclude(kind="model").values_list("pk", "summary")
    )
    return {event: words[step] for event, step in steps.items() if step in words}
