"""A page's lines of text in the order they were drawn, each with its place and type."""

import ctypes
import math
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

import pypdfium2 as pdfium
from pypdfium2 import raw

from knowledge.readers.paragraphs import BULLET, NUMBERING, tidy

_CELL_GAP = 1.0  # in type sizes
_WORD = re.compile(r"[^ \r\n\xa0\u3000\x02]+\x02?")
_HAN = re.compile("[\u3400-\u9fff]")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx|sfbx", re.IGNORECASE)
_NOTE_MARK = re.compile(r"(?<=[a-z)][.,;”])\d{1,3}$")
_SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# pdfium gives a line-end hyphen as \x02.
_PLAIN = str.maketrans({"\x02": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# A font without a map to Unicode gives control codes, or letters shifted to other signs: "6ales", "aZarGeG".
_NOT_TEXT = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x80-\x9f\ufffd]|[\ue000-\uf8ff]{3}")
_SHIFTED = re.compile(r"(?<!\S)(?:[0-9$%&)*+,:;][a-z]{4,}(?<!times)|[a-z]+[A-Z][a-z]+[A-Z][a-z]?[A-Z])\b")


@dataclass
class Cell:
    """Words with no wide gap between them."""

    text: str
    left: float
    right: float


@dataclass(eq=False)
class Line:
    cells: list[Cell]
    baseline: float  # in points from the top of the page
    size: float
    page: int
    page_height: float
    bold: bool = False
    garbled: bool = False
    sideways: bool = False
    in_table: bool = False

    @cached_property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right


@dataclass
class _Word:
    text: str
    index: int
    left: float
    right: float
    baseline: float
    size: float
    turns: int  # quarter turns from upright
    spaced: bool


def text_lines(page: pdfium.PdfPage, number: int) -> list[Line]:
    with closing(page.get_textpage()) as layer:
        box = page.get_bbox()
        words = _words(layer.raw, _characters(layer), box)
        if not words:
            return []
        [(turns, _)] = Counter(word.turns for word in words).most_common(1)
        height = box[2] - box[0] if turns % 2 else box[3] - box[1]
        lines = []
        for run in _runs(words):
            line = _line(layer.raw, run, number, height)
            line.sideways = run[0].turns != turns
            if line.cells:
                lines.append(line)
    shifted = [line for line in lines if _SHIFTED.search(line.text)]
    if len(shifted) >= 3 or any(line.garbled for line in lines):
        for line in shifted:
            line.garbled = True
    return lines


def _characters(layer: pdfium.PdfTextPage) -> str:
    """The page's text, indexed as its boxes are. Taken whole it is quicker, but may leave characters out."""
    whole: str = layer.get_text_range()
    if len(whole) == layer.count_chars():
        return whole.replace("\ufffe", "\x02")
    codes = (raw.FPDFText_GetUnicode(layer.raw, index) for index in range(layer.count_chars()))
    return "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])


def _words(layer: object, text: str, page_box: tuple[float, float, float, float]) -> list[_Word]:
    first, last, matrix = raw.FS_RECTF(), raw.FS_RECTF(), raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    west, south, east, north = page_box
    words = []
    spans = [match.span() for match in _WORD.finditer(text)][::-1]
    while spans:
        start, end = spans.pop()
        raw.FPDFText_GetLooseCharBox(layer, start, first)
        raw.FPDFText_GetLooseCharBox(layer, end - 1, last)
        raw.FPDFText_GetCharOrigin(layer, start, x, y)
        if not (west - 5 <= x.value <= east and south - 5 <= y.value <= north + 5):
            continue  # left on the designer's pasteboard, where no reader sees it
        raw.FPDFText_GetMatrix(layer, start, matrix)
        turns = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        if turns % 2:
            low, high = min(first.bottom, last.bottom), max(first.top, last.top)
            place = (low, high, x.value - west) if turns == 1 else (-high, -low, east - x.value)
        else:
            low, high = min(first.left, last.left), max(first.right, last.right)
            place = (low, high, north - y.value) if turns == 0 else (-high, -low, y.value - south)
        size = abs(raw.FPDFText_GetFontSize(layer, start)) * math.hypot(matrix.c, matrix.d) or 1
        word = text[start:end]
        # pdfium runs neighbouring cells together when only letter spacing parts them: "0 0" comes as "00".
        stretched = not turns and word[-1].isdigit() and high - low > size * (0.62 * len(word) + 0.2)
        if stretched and (gap := _first_gap(layer, start, end, size)):
            spans += [(gap, end), (start, gap)]
            continue
        if word[0].isdigit() and first.top - first.bottom < 0.8 * (last.top - last.bottom):
            word = re.sub(r"^\d+(?=[A-Z])", lambda mark: f"{mark[0].translate(_SUPERSCRIPT)} ", word)
        if word[-1].isdigit() and last.top - last.bottom < 0.8 * (first.top - first.bottom):
            word = _NOTE_MARK.sub(lambda mark: mark[0].translate(_SUPERSCRIPT), word)
        words.append(_Word(word, start, *place, size, turns, spaced=text[start - 1] not in "\n\x02"))
    return words


def _first_gap(layer: object, start: int, end: int, size: float) -> int | None:
    box = raw.FS_RECTF()
    reach = math.inf
    for index in range(start, end):
        raw.FPDFText_GetLooseCharBox(layer, index, box)
        if box.left - reach > 0.8 * size:
            return index
        reach = box.right
    return None


def _runs(words: list[_Word]) -> list[list[_Word]]:
    """Words that follow each other along one baseline, give or take a superscript."""
    runs = [[words[0]]]
    for word in words[1:]:
        previous = runs[-1][-1]
        size = max(word.size, previous.size)
        level = abs(word.baseline - previous.baseline) < 0.55 * size
        onward = word.left > previous.left or (word.spaced and not word.text.isascii())  # Arabic, Hebrew
        if level and onward and word.turns == previous.turns:
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _line(layer: object, words: list[_Word], page: int, page_height: float) -> Line:
    # Superscripts and small capitals are smaller than the line; an initial or a bullet may be larger.
    main = sorted(words, key=lambda word: word.size)[len(words) * 2 // 3]
    cells: list[Cell] = []
    garbled = False
    for position, word in enumerate(words):
        # A rare character comes as two halves, which UTF-16 puts together.
        text = word.text.translate(_PLAIN).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if position == 0 and len(text) == 1 and len(words) > 1 and _is_symbol(layer, word):
            text = "•"
        garbled |= bool(_NOT_TEXT.search(text))
        if not (text := tidy(text)):
            continue
        gap = word.left - cells[-1].right if cells else math.inf
        if gap > _CELL_GAP * main.size and not (position == 1 and cells and _is_marker(cells[0].text)):
            cells.append(Cell(text, word.left, word.right))
        else:
            padding = _is_padding(cells[-1].text[-1:] + text[0], gap / main.size)
            spaced = (word.spaced or gap > 0.15 * main.size) and not (padding and _untyped(layer, word))
            cells[-1].text += f" {text}" if spaced else text
            cells[-1].right = max(cells[-1].right, word.right)
    bold = all(_is_bold(layer, word) for word in (words[-1], words[len(words) // 2], words[0]))
    return Line(cells, main.baseline, round(main.size * 2) / 2 or 1, page, page_height, bold, garbled)


def _is_padding(neighbours: str, gap: float) -> bool:
    """Chinese type sets digits and Latin letters a quarter of a character apart, with no space typed."""
    return gap < 0.45 and bool(_HAN.search(neighbours))


def _untyped(layer: object, word: _Word) -> bool:
    return not word.spaced or bool(raw.FPDFText_IsGenerated(layer, word.index - 1) == 1)


def _is_marker(text: str) -> bool:
    return bool(BULLET.match(f"{text} x") or NUMBERING.fullmatch(f"{text} "))


def _is_symbol(layer: object, word: _Word) -> bool:
    """Bullets often come as letters of a picture font, or as Word's Courier "o"."""
    font = _font(layer, word).lower()
    return (
        b"dings" in font or b"dingbat" in font or (word.text == "o" and b"courier" in font) or word.text < " "
    )


def _is_bold(layer: object, word: _Word) -> bool:
    return bool(_BOLD.search(_font(layer, word)))


def _font(layer: object, word: _Word) -> bytes:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(layer, word.index + len(word.text) // 2, name, len(name), None)
    return name.value
