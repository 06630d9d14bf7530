"""One task's page: its tabs, inspectors and actions."""
