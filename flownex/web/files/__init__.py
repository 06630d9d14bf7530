"""The pages of projects, and the browser of a space's files."""
