"""The main text of a fetched page, without its menus, banners and comments.

trafilatura only says which paragraphs are the main ones. Its own output loses headings, and breaks
sentences at inline code.
"""

import re
from pathlib import Path

import trafilatura

from knowledge.content import Limits, Reading
from knowledge.readers import markup
from knowledge.readers.paragraphs import Paragraph
from knowledge.readers.passages import pack
from knowledge.readers.text import decode

OPENING = 40  # the letters by which a paragraph is known

# trafilatura leaves these in a short page.
_BANNERS = "//*[self::div or self::p][contains(@class, 'cookie-') or contains(@id, 'cookie-')][not(.//h1)]"
_NOT_A_LETTER = re.compile(r"[\W\d_]+")


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    source = decode(path.read_bytes())
    pruned = [markup.UNSEEN.path, _BANNERS]
    main = _letters(trafilatura.extract(source, include_comments=False, prune_xpath=pruned) or "")
    kept: list[Paragraph] = []
    headings: list[Paragraph] = []  # each waits for main text below it
    at = 0
    for paragraph in (each for each in markup.paragraphs(source) if each.kind != "other"):
        opening = _letters(paragraph.text)[:OPENING]
        if paragraph.level:
            headings = [*(above for above in headings if above.level < paragraph.level), paragraph]
        elif (found := main.find(opening, at)) >= 0 or opening in main:
            kept += [*headings, paragraph]
            headings, at = [], max(found, 0)
    return Reading(blocks=pack(kept, "section") if main else ())


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)
