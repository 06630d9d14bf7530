"""Metrics and logs."""

from flownex.settings.environment import choice, text

FLOWNEX_METRICS_TOKEN = text("FLOWNEX_METRICS_TOKEN")
FLOWNEX_LOG_FORMAT = choice("FLOWNEX_LOG_FORMAT", "text", among=("text", "json"))
FLOWNEX_LOG_LEVEL = choice("FLOWNEX_LOG_LEVEL", "warning", among=("warning", "info"))
