"""EML: a message's headers, body and readable attachments."""

import email
import email.policy
import re
import tempfile
from collections.abc import Iterator
from email.message import EmailMessage, MIMEPart
from itertools import groupby
from pathlib import Path

from knowledge.content import Limits, Reading, Unreadable
from knowledge.readers import markup, read_unguarded, text
from knowledge.readers.grids import assemble, combine
from knowledge.readers.paragraphs import Paragraph, tidy

_HEADERS = ("From", "To", "Cc", "Date")
_QUOTE_MARKS = re.compile(r"^(?:> ?)+")


def read(path: Path, *, name: str, folder: Path, limits: Limits) -> Reading:
    # The parser takes a byte-order mark or a leading blank line for the start of the body.
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf").lstrip()
    message = email.message_from_bytes(data, EmailMessage, policy=email.policy.default)
    paragraphs = [
        Paragraph(tidy(message.get("Subject", "")), level=1),
        *(Paragraph(tidy(f"{header}: {message[header]}"), "other") for header in _HEADERS if message[header]),
        *_body(message),
    ]
    for paragraph in paragraphs:
        paragraph.places = []
    body = assemble(paragraphs, "section", folder=folder, limits=limits)
    return combine([body, *(_attachment(part, folder, limits) for part in _attachments(message))])


def _body(message: EmailMessage) -> list[Paragraph]:
    plain_part, rich_part = message.get_body(("plain",)), message.get_body(("html",))
    plain = list(_plain(_content(plain_part))) if plain_part is not None else []
    rich = markup.paragraphs(_content(rich_part)) if rich_part is not None else []
    for paragraph in (*plain, *rich):
        paragraph.level += bool(paragraph.level)  # below the subject
    # A plain part may say no more than "open this in a browser".
    return rich if _length(rich) > 2 * _length(plain) else plain


def _length(paragraphs: list[Paragraph]) -> int:
    return sum(len(paragraph.text) for paragraph in paragraphs)


def _content(part: MIMEPart) -> str:
    return text.decode(_payload(part), charset=part.get_content_charset(""))


def _payload(part: MIMEPart) -> bytes:
    if part.get_content_type() == "message/rfc822":
        return bytes(part.get_content())
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _plain(body: str) -> Iterator[Paragraph]:
    """Quoted mail is kept, but is not this sender's own statement."""
    for quoted, lines in groupby(body.split("\n"), lambda line: line.startswith(">")):
        for paragraph in text.paragraphs("\n".join(_QUOTE_MARKS.sub("", line) for line in lines)):
            yield Paragraph(paragraph.text, "other") if quoted else paragraph


def _attachments(message: MIMEPart) -> Iterator[MIMEPart]:
    for part in message.iter_parts():
        kind = part.get_content_maintype()
        if kind == "multipart":
            yield from _attachments(part)
        # An image that is not marked as an attachment is a signature's logo.
        elif kind == "message" or part.is_attachment() or (part.get_filename() and kind != "image"):
            yield part


def _attachment(part: MIMEPart, folder: Path, limits: Limits) -> Reading:
    name = tidy(
        part.get_filename() or ("message.eml" if part.get_content_maintype() == "message" else "unnamed")
    )
    own_folder = Path(tempfile.mkdtemp(dir=folder))
    path = own_folder / "attachment"
    path.write_bytes(_payload(part))
    try:
        reading = read_unguarded(path, name=name, folder=own_folder, limits=limits)
    except Unreadable as refusal:
        return Reading(warnings=(f"The attachment {name} was not read. {refusal}",))
    finally:
        path.unlink()
    return Reading(
        blocks=tuple(
            block.model_copy(update={"locator": f"{name}, {block.locator}", "page": None})
            for block in reading.blocks
        ),
        tables=tuple(
            table.model_copy(update={"locator": f"{name}, {table.locator}"}) for table in reading.tables
        ),
        warnings=tuple(f"{name}: {warning}" for warning in reading.warnings),
    )
