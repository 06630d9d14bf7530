"""A task's files, and the projects that keep them."""
