"""The list of tasks, and the New task page."""
