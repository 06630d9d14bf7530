"""A report as one HTML file. It loads nothing and has no script: its evidence opens as popovers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import groupby
from pathlib import Path

from graphs.exports.edition import Edition, Evidence
from graphs.reports.blocks import Block, Line, Run, Table, runs, shown
from graphs.reports.composition import back_matter, body, notices
from graphs.reports.phrases import Phrases
from graphs.reports.svg import to_svg

ROWS_SHOWN, CONTEXT = 50, 300  # of a result; characters on each side of a quote
POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"


def render(edition: Edition) -> bytes:
    layout = edition.layout
    parts = [
        f'<!doctype html><html lang="{layout.language}"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(layout.title)}</title>",
        f"<style>{Path(__file__).with_suffix('.css').read_text('utf-8')}</style></head><body><main>",
        f'<h1>{escape(layout.title)}</h1><p class="byline">{edition.byline}</p>',
    ]
    for notice in notices(layout):
        parts.append(f'<p class="{"draft" if notice == edition.words["draft"] else "byline"}">')
        parts.append(f"{escape(notice)}</p>")
    for chapter in (*body(layout), *back_matter(layout)):
        parts += [f"<h2>{escape(chapter.title)}</h2>"] if chapter.title else []
        parts += _blocks(chapter.blocks, layout.phrases)
    parts += ["</main>", *_popovers(edition), "</body></html>\n"]
    return "\n".join(parts).encode()


def _blocks(blocks: Sequence[Block], phrases: Phrases) -> Iterator[str]:
    depth = 0
    for block in blocks:
        wanted = min(block.depth, depth + 1) if isinstance(block, Line) and not block.number else 0
        yield "</ul>" * (depth - wanted) + "<ul>" * (wanted - depth)
        depth = wanted
        if not isinstance(block, Line):
            yield _table(block) if isinstance(block, Table) else to_svg(block)
            continue
        text = "".join(map(_run, runs(block, phrases)))
        if block.number:
            yield f'<p class="reference">{_opener(f"r{block.number}", block.number)}<span>{text}</span></p>'
        else:
            yield f"<li>{text}" if depth else f"<p>{text}</p>"
    yield "</ul>" * depth


def _run(run: Run) -> str:
    text = escape(run.text)
    if run.marker:
        return _opener(f"c{run.marker.citation_id.hex}", run.marker.number)
    if run.style == "link":
        return f'<a href="{text}" rel="noreferrer">{text}</a>'
    return {"strong": "<strong>{}</strong>", "aside": "<em>{}</em>"}.get(run.style, "{}").format(text)


def _opener(target: str, number: int) -> str:
    return f'<button class="marker" popovertarget="{target}">{number}</button>'


def _table(table: Table) -> str:
    numeric = table.numeric

    def row(cells: Sequence[object], tag: str) -> str:
        kinds = (' class="number"' if each else "" for each in numeric)
        inner = (f"<{tag}{kind}>{escape(str(cell))}</{tag}>" for cell, kind in zip(cells, kinds, strict=True))
        return f"<tr>{''.join(inner)}</tr>"

    caption = f"<caption>{escape(table.caption)}</caption>" if table.caption else ""
    rows = "".join(row(list(map(shown, cells)), "td") for cells in table.rows)
    return f'<div class="rows"><table>{caption}{row(table.columns, "th")}{rows}</table></div>'


def _popovers(edition: Edition) -> Iterator[str]:
    """One for each citation, and one for each reference that leads to all the citations of its place."""

    def popover(name: str, evidence: Evidence, inner: str) -> str:
        close = f'<button popovertarget="{name}" popovertargetaction="hide">{edition.words["close"]}</button>'
        head = f"<h3>[{evidence.number}] {escape(evidence.document)}</h3>"
        place = f'<p class="byline">{escape(evidence.locator)}</p>'
        return f'<aside id="{name}" popover>{close}{head}{place}{inner}</aside>'

    for number, group in groupby(edition.evidence.items(), lambda item: item[1].number):
        claims = {}
        for citation, evidence in group:
            name = f"c{citation.hex}"
            claims[evidence.claim] = f"<li>{escape(evidence.claim)} {_opener(name, number)}"
            yield popover(name, evidence, "".join(_grounds(evidence, edition.words)))
        yield popover(f"r{number}", evidence, f"<ul>{''.join(claims.values())}</ul>")


def _grounds(evidence: Evidence, words: dict[str, str]) -> Iterator[str]:
    if quote := evidence.quote:
        before, found, after = evidence.passage.partition(quote)
        before = "" if not found else "…" + before[-CONTEXT:] if len(before) > CONTEXT else before
        after = after[:CONTEXT] + "…" if len(after) > CONTEXT else after
        yield f"<blockquote>{escape(before)}<mark>{escape(quote)}</mark>{escape(after)}</blockquote>"
    if result := evidence.result:
        yield _table(replace(result, rows=result.rows[:ROWS_SHOWN]))
        if len(result.rows) > ROWS_SHOWN:
            yield f'<p class="byline">{words["rows"].format(shown=ROWS_SHOWN, total=len(result.rows))}</p>'
    if evidence.query:
        yield f"<h4>{words['query']}</h4><pre>{escape(evidence.query)}</pre>"
    yield f"<h4>{words['claim']} · {evidence.verdict}</h4><p>{escape(evidence.claim)}</p>"
    yield f'<p class="byline">{escape(evidence.reason)}</p>'
