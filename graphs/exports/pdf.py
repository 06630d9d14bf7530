"""A report as a PDF, set by Typst. Its words go in as JSON, so they are never read as markup."""

import json
import re
from pathlib import Path
from typing import Any

import typst
from django.conf import settings
from django.utils.translation import gettext as _

from graphs.exports import reply
from graphs.exports.edition import Edition
from graphs.exports.office import MUTED, RULE, SERIES, shares
from graphs.reports.blocks import Block, Line, Table, runs, shown
from graphs.reports.composition import notices
from graphs.reports.phrases import Phrases
from graphs.reports.svg import to_svg
from tenants.refusal import Refusal

# Typst takes each character from the first of these that has it, and then from any font at all.
FONTS = ("Liberation Sans", "Arial", "Helvetica", "DejaVu Sans")
CHINESE_FONTS = ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei")
_UNCOVERED = re.compile(r'the text `?"(.+)"`? could not be displayed')
_ESCAPED = re.compile(r"\\u\{(\w+)\}")
_CHART_STYLE = (
    f"<style>text{{fill:#{MUTED};font-size:9px;font-family:{','.join(map(repr, FONTS + CHINESE_FONTS))}}}"
    f".rule{{stroke:#{RULE}}}.zero{{stroke:#9aa3b2}}"
    + "".join(f".series-{number}{{color:#{digits}}}" for number, digits in enumerate(SERIES))
    + "</style>"
)


def render(edition: Edition) -> bytes:
    layout, day = edition.layout, edition.written
    report = {
        "title": shown(layout.title) or edition.words["report"],
        "language": layout.language,
        "fonts": FONTS + CHINESE_FONTS,
        "date": {"year": day.year, "month": day.month, "day": day.day},
        "notes": [edition.byline, *(each for each in notices(layout) if each != edition.words["draft"])],
        "draft": edition.words["draft"] if edition.draft else "",
        "chapters": [
            {
                "title": shown(chapter.title),
                "blocks": [_block(each, layout.phrases) for each in chapter.blocks],
            }
            for chapter in edition.chapters()
        ],
    }
    # Symbol fonts leave private characters in a source's text. They mean nothing in any other font.
    data = re.sub("[\ue000-\uf8ff]", "·", json.dumps(report, ensure_ascii=False))
    # Typst's annotations want these to have the type of the source.
    folders: list[Any] = [settings.FLOWNEX_FONT_FOLDER] if settings.FLOWNEX_FONT_FOLDER else []
    try:
        # A plain PDF would get empty boxes in silence. The archival standard forbids them.
        return typst.compile(
            Path(__file__).with_suffix(".typ").read_bytes(),
            sys_inputs={"report": data},
            font_paths=folders,
            ignore_system_fonts=not settings.FLOWNEX_SYSTEM_FONTS,
            pdf_standards=["a-2b"],
        )
    except typst.TypstError as error:
        if not (found := _UNCOVERED.search(str(error))):
            raise
        raise Refusal(_no_font(found[1], edition)) from None


def _no_font(uncovered: str, edition: Edition) -> str:
    """The reader's screen may lack the character too, so it is also named by its code and its place."""
    sign = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), uncovered)[0]
    around = re.search(f".{{0,25}}{re.escape(sign)}.{{0,25}}", reply.render(edition).decode())
    message = _(
        "No font on the server has “%(sign)s” (U+%(code)04X), so the PDF would show an empty box in "
        "“%(words)s”. Choose another format, or edit the report. Or ask the operator to install a font that "
        "has it (Noto Sans CJK for Chinese, Noto Color Emoji for emoji), or to put one in "
        "FLOWNEX_FONT_FOLDER."
    )
    return message % {"sign": sign, "code": ord(sign), "words": around[0].strip() if around else sign}


def _block(block: Block, phrases: Phrases) -> dict[str, object]:
    if isinstance(block, Line):
        pieces = [
            (run.style, run.text, run.marker.number if run.marker else 0) for run in runs(block, phrases)
        ]
        return {"kind": "line", "depth": block.depth, "number": block.number, "runs": pieces}
    if isinstance(block, Table):
        return {
            "kind": "table",
            "caption": block.caption,
            "shares": shares(block),
            "numeric": block.numeric,
            "head": block.columns,
            "cells": [shown(cell) for row in block.rows for cell in row],
        }
    svg = to_svg(block).removeprefix('<figure class="chart">').removesuffix("</figure>")
    svg = svg.replace("<svg ", '<svg xmlns="http://www.w3.org/2000/svg" ', 1)
    return {"kind": "chart", "svg": svg.replace("</svg>", f"{_CHART_STYLE}</svg>"), "caption": block.caption}
