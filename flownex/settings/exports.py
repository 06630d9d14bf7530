"""The fonts that a PDF may use."""

from flownex.settings.environment import switch, text

FLOWNEX_FONT_FOLDER = text("FLOWNEX_FONT_FOLDER")
FLOWNEX_SYSTEM_FONTS = switch("FLOWNEX_SYSTEM_FONTS", default=True)
