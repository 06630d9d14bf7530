"""Recognise the text of a scanned page, with the optional `ocr` extra."""

import os
from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import Any

import pypdfium2 as pdfium

from knowledge.readers.paragraphs import tidy
from knowledge.readers.pdf.lines import Cell, Line

_PIXELS = 2_000


@cache
def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def recognised_lines(page: pdfium.PdfPage, number: int) -> list[Line]:
    scale = _PIXELS / max(page.get_size())
    result = _engine()(page.render(scale=scale).to_pil())
    if not result.txts:
        return []
    boxes = [(*box.min(axis=0).tolist(), *box.max(axis=0).tolist()) for box in result.boxes / scale]
    # A box's height varies with its letters too much to tell headings by, so all lines get one size.
    size = round(median(bottom - top for _, top, _, bottom in boxes) * 0.8)
    return [
        Line([Cell(tidy(text), left, right)], (top + bottom) / 2, size or 1, number, page.get_height())
        for text, (left, top, right, bottom) in zip(result.txts, boxes, strict=True)
        if tidy(text)
    ]


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime reports to Microsoft as it loads
    from rapidocr import RapidOCR

    return RapidOCR()
