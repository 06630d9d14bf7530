"""A report as a Markdown file."""

from graphs.exports.edition import Edition
from graphs.reports.markdown import to_markdown


def render(edition: Edition) -> bytes:
    return to_markdown(edition.layout).encode()
