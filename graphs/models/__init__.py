"""What the control plane stores."""

from graphs.models.attempts import Attempt, Step
from graphs.models.budgets import Budget, DailySpend, Price, Ticket
from graphs.models.calls import CallState, OutsideCall
from graphs.models.claims import Citation, Claim, ClaimKind, Decision, Verdict
from graphs.models.feedback import Feedback
from graphs.models.feishu import FeishuApp, FeishuDocument
from graphs.models.inbox import HelpRequest
from graphs.models.manuscripts import Manuscript
from graphs.models.plans import PendingPlan, SavedPlaybook
from graphs.models.projects import Project, ProjectTask
from graphs.models.reports import Appraisal, Report, Section, Sentence
from graphs.models.review import Approval, Assignee, Notice
from graphs.models.standards import Standard
from graphs.models.streams import Batch
from graphs.models.tasks import Conversation, Preferences, Source, TaskEdge, TaskGraph, TaskNode
from graphs.models.workers import WorkerProcess

__all__ = [
    "Appraisal",
    "Approval",
    "Assignee",
    "Attempt",
    "Batch",
    "Budget",
    "CallState",
    "Citation",
    "Claim",
    "ClaimKind",
    "Conversation",
    "DailySpend",
    "Decision",
    "Feedback",
    "FeishuApp",
    "FeishuDocument",
    "HelpRequest",
    "Manuscript",
    "Notice",
    "OutsideCall",
    "PendingPlan",
    "Preferences",
    "Price",
    "Project",
    "ProjectTask",
    "Report",
    "SavedPlaybook",
    "Section",
    "Sentence",
    "Source",
    "Standard",
    "Step",
    "TaskEdge",
    "TaskGraph",
    "TaskNode",
    "Ticket",
    "Verdict",
    "WorkerProcess",
]
