"""Open every page in Chromium, light and dark, wide and narrow, and count what axe-core finds.

    python -m benchmarks.screens [--only PATTERN] [--pictures FOLDER] [--language zh-CN]

The last line is JSON. `docs/benchmarks.md` gives the method.
"""

import argparse
import json
import re
from collections import Counter
from itertools import product
from pathlib import Path

from playwright.sync_api import Page, Response

from benchmarks.pages import installed, note
from tests.support.accessibility import GRAVE, spills, violations
from tests.support.browser import browser_page

WIDTHS = {"wide": {"width": 1440, "height": 900}, "narrow": {"width": 390, "height": 844}}
VIEWS = list(product(WIDTHS, ("light", "dark")))
COUNTED = ("pages", "views", *GRAVE, "moderate", "minor", "scroll_sideways", "missing_files")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--only", default="", help="the views whose names match this, such as inbox.wide.dark"
    )
    parser.add_argument("--pictures", type=Path, help="save a screenshot of each view in this folder")
    parser.add_argument("--language", default="en-GB", help="the browser's")
    options = parser.parse_args()
    counts = Counter(dict.fromkeys(COUNTED, 0))
    with installed("embedded") as running:
        from benchmarks.crowded_tenant import fill
        from benchmarks.screen_states import STATES, UPLOAD_LIMIT_MB

        session, pages = fill()
        server = running.serve(FLOWNEX_MAX_UPLOAD_MB=str(UPLOAD_LIMIT_MB))
        with browser_page(base_url=server.url, locale=options.language) as page:
            page.on("response", lambda response: counts.update(missing(response)))
            for name in (*STATES, *pages):
                views = [view for view in VIEWS if re.search(options.only, ".".join((name, *view)))]
                if not views:
                    continue
                page.context.set_offline(False)
                page.context.clear_cookies()
                page.set_viewport_size(WIDTHS["wide"])
                if not name.startswith("outside-"):
                    page.context.add_cookies(
                        [{"name": "flownex_session", "value": session, "url": server.url}]
                    )
                if name in STATES:
                    STATES[name](page, pages)
                else:
                    page.goto(pages[name])
                counts["pages"] += 1
                for width, scheme in views:
                    view = f"{name}.{width}.{scheme}"
                    page.set_viewport_size(WIDTHS[width])
                    page.emulate_media(color_scheme=scheme)
                    counts.update(["views", *faults(page, view)])
                    if options.pictures:
                        page.screenshot(path=options.pictures / f"{view}.png", full_page=name not in STATES)
    print(json.dumps(counts))


def missing(response: Response) -> list[str]:
    if response.status != 404 or response.request.is_navigation_request():
        return []
    note(f"{response.frame.url} asks for {response.url}, which is missing")
    return ["missing_files"]


def faults(page: Page, view: str) -> list[str]:
    found = violations(page) + [("scroll_sideways", "", "")] * spills(page)
    for fault in found:
        note(f"{view}: {' '.join(fault)}")
    return [impact for impact, _rule, _markup in found]


if __name__ == "__main__":
    main()
