"""Open every page in Chromium, light and dark, wide and narrow, and count what axe-core finds.

    python -m benchmarks.screens [--only PATTERN] [--pictures FOLDER] [--language zh-CN]

The last line is JSON. `docs/benchmarks.md` gives the method.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.pages import installed, note
from tests.support.accessibility import GRAVE, spills, violations
from tests.support.browser import browser_page

WIDTHS = {"wide": {"width": 1440, "height": 900}, "narrow": {"width": 390, "height": 844}}
SIGNED_OUT = {
    "sign-in": "/account/sign-in/",
    "sign-in-reset": "/account/sign-in/reset/",
    "sign-in-sso": "/account/sign-in/sso/",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", default="", help="the pages whose names match this")
    parser.add_argument("--pictures", type=Path, help="save a screenshot of each view in this folder")
    parser.add_argument("--language", default="en-GB", help="the browser's")
    options = parser.parse_args()
    counts = Counter(dict.fromkeys(("pages", "views", *GRAVE, "moderate", "minor", "scroll_sideways"), 0))
    with installed("embedded") as running:
        from benchmarks.crowded_tenant import fill

        session, pages = fill()
        server = running.serve()
        with browser_page(base_url=server.url, locale=options.language) as page:
            for name, address in SIGNED_OUT.items() | pages.items():
                if not re.search(options.only, name):
                    continue
                page.context.clear_cookies()
                if name not in SIGNED_OUT:
                    page.context.add_cookies([{"name": "flownex_session", "value": session, "url": server.url}])
                page.goto(address)
                counts["pages"] += 1
                for view in views(page, name):
                    counts.update(["views", *faults(page, view)])
                    if options.pictures:
                        page.screenshot(path=options.pictures / f"{view}.png", full_page=True)
    print(json.dumps(counts))


def views(page: Page, name: str) -> Iterator[str]:
    for width, scheme in product(WIDTHS, ("light", "dark")):
        page.set_viewport_size(WIDTHS[width])
        page.emulate_media(color_scheme=scheme)
        yield f"{name}.{width}.{scheme}"


def faults(page: Page, view: str) -> list[str]:
    found = violations(page) + [("scroll_sideways", "", "")] * spills(page)
    for fault in found:
        note(f"{view}: {' '.join(fault)}")
    return [impact for impact, _rule, _markup in found]


if __name__ == "__main__":
    main()
