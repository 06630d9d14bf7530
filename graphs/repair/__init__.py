"""Invalidate what rests on a change, and redo only that."""
