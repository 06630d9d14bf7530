"""The fonts that a PDF may use."""

import os

FLOWNEX_FONT_FOLDER = os.environ.get("FLOWNEX_FONT_FOLDER", "").strip()
FLOWNEX_SYSTEM_FONTS = os.environ.get("FLOWNEX_SYSTEM_FONTS") != "0"
