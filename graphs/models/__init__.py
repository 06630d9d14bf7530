"""What the control plane stores."""

from graphs.models.attempts import Attempt, Step
from graphs.models.claims import Citation, Claim, Verdict
from graphs.models.inbox import HelpRequest
from graphs.models.reports import Report, Section, Sentence
from graphs.models.tasks import Conversation, Source, TaskEdge, TaskGraph, TaskNode

__all__ = [
    "Attempt",
    "Citation",
    "Claim",
    "Conversation",
    "HelpRequest",
    "Report",
    "Section",
    "Sentence",
    "Source",
    "Step",
    "TaskEdge",
    "TaskGraph",
    "TaskNode",
    "Verdict",
]
