"""Delete tasks, documents and what nobody uses."""
