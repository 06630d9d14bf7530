"""The pages around a finished report: its changes, its editor, and its refresh."""
