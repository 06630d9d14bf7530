"""The folders of a task's space, beside each node's own under `nodes/`."""

SHARED = "shared"  # notes that any Researcher or Executor may write
PROJECT = "project"  # the project's files, as they stood when the task was made
RESTORED = "restored"  # people's copies of nodes' earlier files, which no agent reads

# Nothing in these has passed the gate, so the Synthesizer, whose words reach the report, gets neither.
OPEN_TO = {"researcher": (SHARED, PROJECT), "executor": (SHARED, PROJECT), "reviewer": (SHARED, PROJECT)}
