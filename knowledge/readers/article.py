"""The main text of a fetched page, without its menus, banners and comments."""

from pathlib import Path

import trafilatura

from knowledge.content import Limits, Reading
from knowledge.readers import markup
from knowledge.readers.grids import assemble
from knowledge.readers.text import decode

# trafilatura leaves these in a short page.
_BANNERS = "//*[self::div or self::p][contains(@class, 'cookie-') or contains(@id, 'cookie-')][not(.//h1)]"


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    main = trafilatura.extract(
        decode(path.read_bytes()),
        output_format="html",
        include_comments=False,
        include_formatting=True,
        prune_xpath=[markup.UNSEEN.path, _BANNERS],
    )
    return assemble(markup.paragraphs(main or ""), "section", folder=folder, limits=limits)
