"""PDF: find the `lines`, drop the `furniture`, settle `rows` and `layout`, and join the `prose`."""

import io
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path

import pypdfium2 as pdfium
from pypdfium2 import raw

from knowledge.content import Limits, Reading, Unreadable
from knowledge.readers import SECONDS
from knowledge.readers.grids import assemble
from knowledge.readers.pdf import ocr
from knowledge.readers.pdf.furniture import drop_furniture
from knowledge.readers.pdf.lines import Line, text_lines
from knowledge.readers.pdf.prose import paragraphs

_PICTURE_PIXELS = 1_600
_SCAN_CHARACTERS = 80  # a stamp or a page number may have been added to a scan as text
_TITLE_POINTS = 24  # a picture under type this large is a cover
_NEEDS_OCR = "Install FlowNex's ocr extra to read scans."


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    deadline = time.monotonic() + SECONDS * 0.7
    pages: list[list[Line]] = []
    unread, recognised = [], []
    with _opened(path) as document:
        if len(document) > limits.pages:
            raise Unreadable(f"The PDF has {len(document):,} pages, more than the limit of {limits.pages:,}.")
        for number in range(1, len(document) + 1):
            with closing(document[number - 1]) as page:
                lines = text_lines(page, number)
                if _is_scan(page, lines) or (ocr.is_installed() and _is_mostly_garbled(lines)):
                    if not ocr.is_installed() or time.monotonic() > deadline:
                        unread.append(number)
                    elif seen := ocr.recognised_lines(page, number):
                        lines = seen
                        recognised.append(number)
            pages.append(lines)
    garbled = [lines[0].page for lines in pages if any(line.garbled for line in lines)]
    if unread and not any(pages):
        raise Unreadable(f"The PDF is scanned: it has no text layer. {_NEEDS_OCR}")
    reading = assemble(paragraphs(drop_furniture(pages)), "page", folder=folder, limits=limits)
    remedy = "There was no time left for OCR; split the file." if ocr.is_installed() else _NEEDS_OCR
    notes = (
        (unread, "Scanned or mostly pictures, and so not fully read: {}. " + remedy),
        (recognised, "Read by OCR, which can mistake letters and figures: {}."),
        (garbled, "The text layer is garbled on {}, so some words and figures there are wrong or missing."),
    )
    warnings = tuple(note.format(_listed(numbers)) for numbers, note in notes if numbers)
    return reading.model_copy(update={"warnings": warnings + reading.warnings})


def page_as_png(path: Path, number: int) -> bytes:
    with _opened(path) as document:
        if not 1 <= number <= len(document):
            raise Unreadable(f"The PDF has no page {number}.")
        page = document[number - 1]
        picture = io.BytesIO()
        page.render(scale=_PICTURE_PIXELS / max(page.get_size())).to_pil().save(picture, "PNG")
        return picture.getvalue()


@contextmanager
def _opened(path: Path) -> Iterator[pdfium.PdfDocument]:
    try:
        with closing(pdfium.PdfDocument(path)) as document:
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("The PDF is password-protected. Save a copy without the password.") from error
        raise Unreadable("The file is corrupt, or is not a PDF.") from error


def _is_scan(page: pdfium.PdfPage, lines: list[Line]) -> bool:
    if not lines:
        return bool(raw.FPDFPage_CountObjects(page))
    has_title = any(line.size >= _TITLE_POINTS for line in lines)
    if has_title or sum(len(line.text) for line in lines) > _SCAN_CHARACTERS:
        return False
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > page.get_width() * page.get_height() / 2)


def _is_mostly_garbled(lines: list[Line]) -> bool:
    return 2 * sum(line.garbled for line in lines) > len(lines)


def _listed(numbers: list[int]) -> str:
    """[2, 3, 4, 9] gives "pages 2-4, 9"."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0]))
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pages {ranges}" if numbers[1:] else f"page {ranges}"
