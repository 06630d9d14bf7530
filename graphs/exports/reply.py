"""A report as a plain reply, to paste into a chat or an email."""

from graphs.exports.edition import Edition, as_table
from graphs.reports.blocks import Block, Line, Table, runs, shown
from graphs.reports.composition import back_matter, body, notices
from graphs.reports.phrases import Phrases


def render(edition: Edition) -> bytes:
    layout = edition.layout
    parts = ["\n".join([" ".join(layout.title.split()), *notices(layout)])]
    for chapter in (*body(layout), *back_matter(layout)):
        lines = [" ".join(chapter.title.split()), *(_block(each, layout.phrases) for each in chapter.blocks)]
        parts.append("\n".join(filter(None, lines)))
    return ("\n\n".join(parts) + "\n").encode()


def _block(block: Block, phrases: Phrases) -> str:
    if isinstance(block, Line):
        lead = f"[{block.number}] " if block.number else ("", "• ", "    ◦ ")[block.depth]
        return lead + "".join(run.text for run in runs(block, phrases))
    table = block if isinstance(block, Table) else as_table(block)
    rows = ["    " + " | ".join(map(shown, row)) for row in (table.columns, *table.rows)]
    return "\n".join([table.caption, *rows] if isinstance(block, Table) and table.caption else rows)
