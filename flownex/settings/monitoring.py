"""Metrics and logs."""

import os

FLOWNEX_METRICS_TOKEN = os.environ.get("FLOWNEX_METRICS_TOKEN", "").strip()
FLOWNEX_LOG_FORMAT = os.environ.get("FLOWNEX_LOG_FORMAT", "").strip().lower() or "text"
FLOWNEX_LOG_LEVEL = os.environ.get("FLOWNEX_LOG_LEVEL", "").strip().lower() or "warning"
