"""An exception for each way that an attempt can end without an outcome."""

from enum import StrEnum
from typing import Literal

# What refused a call. Confinement is that of SQL and scripts, while they run.
Check = Literal["token", "tool", "arguments", "rate", "confinement", "loop"]


class FailureKind(StrEnum):
    """What a node's failure policy has an answer to."""

    TIMEOUT = "timeout"
    TOOL = "tool_failure"
    EVIDENCE = "too_little_evidence"
    CONFLICT = "file_conflict"
    REJECTION = "rejection"
    MERGE = "failed_merge"
    LOOP = "loop"


class Failure(Exception):
    """The attempt failed. The message names the cause, for people."""

    kind = FailureKind.TOOL


class TimedOut(Failure):
    kind = FailureKind.TIMEOUT


class StepLimit(Failure):
    """The attempt used every step that its profile allows."""

    kind = FailureKind.TIMEOUT


class Looping(Failure):
    """The agent keeps making the same call."""

    kind = FailureKind.LOOP


class ToolError(Failure):
    """A tool could not do what was asked. An agent may read the message and try something else."""


class Denied(ToolError):
    """The sandbox refused the call."""

    def __init__(self, message: str, *, check: Check = "arguments") -> None:
        super().__init__(message)
        self.check = check


class NotSent(ToolError):
    """The call never reached the outside tool, or was turned away before it could run."""


class NoAnswer(ToolError):
    """The outside tool may have run, but no usable answer came."""


class BadReply(Failure):
    """The model's replies could not be used, even after asking again."""


class TooLittleEvidence(Failure):
    kind = FailureKind.EVIDENCE


class Conflict(Failure):
    kind = FailureKind.CONFLICT


class Rejected(Failure):
    kind = FailureKind.REJECTION


class FailedMerge(Failure):
    kind = FailureKind.MERGE


class Suspended(Exception):
    """The work cannot go on for now, through no fault of the attempt: the task pauses."""


class ModelDown(Suspended):
    """The endpoint does not answer, or asks us to wait. It may come back by itself."""

    def __init__(self, message: str, *, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ModelRefused(Suspended):
    """A wrong key, an unknown model or spent credit: someone has to put it right."""


class Interrupted(Exception):
    """The lease is gone, the task was cancelled, or the worker is shutting down."""
