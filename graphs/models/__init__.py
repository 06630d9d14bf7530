"""What the control plane stores."""

from graphs.models.attempts import Attempt, Step
from graphs.models.budgets import Budget, DailySpend, Price, Ticket
from graphs.models.claims import Citation, Claim, Decision, Verdict
from graphs.models.inbox import HelpRequest
from graphs.models.reports import Appraisal, Report, Section, Sentence
from graphs.models.tasks import Conversation, Preferences, Source, TaskEdge, TaskGraph, TaskNode
from graphs.models.workers import WorkerProcess

__all__ = [
    "Appraisal",
    "Attempt",
    "Budget",
    "Citation",
    "Claim",
    "Conversation",
    "DailySpend",
    "Decision",
    "HelpRequest",
    "Preferences",
    "Price",
    "Report",
    "Section",
    "Sentence",
    "Source",
    "Step",
    "TaskEdge",
    "TaskGraph",
    "TaskNode",
    "Ticket",
    "Verdict",
    "WorkerProcess",
]
