"""Talking to an OpenAI-compatible chat model."""
