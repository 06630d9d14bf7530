"""Makers of small documents, and a short way to read them. Each maker returns the file's bytes."""

import io
import textwrap
import zipfile
from dataclasses import dataclass

import docx

from knowledge.content import Limits
from knowledge.readers import read_file

LIMITS = Limits(pages=50, table_rows=10_000, unpacked_bytes=200_000_000)


def read(folder, name, content, **limits):
    """Read `content`, text or bytes, as the upload called `name`."""
    path = folder / "blob"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_file(path, name=name, folder=folder, limits=LIMITS.model_copy(update=limits))


def lines_of(reading, kind=None):
    return [line for block in reading.blocks if kind in (None, block.kind) for line in block.text.split("\n")]


@dataclass
class Text:
    """Lines on a PDF page, with the first baseline `y` points from the top. Courier is 0.6 sizes wide."""

    text: str
    x: float = 72
    y: float = 150
    size: float = 10
    bold: bool = False
    wrap: int = 0

    def drawn(self):
        lines = textwrap.wrap(self.text, self.wrap) if self.wrap else self.text.split("\n")
        for number, line in enumerate(lines):
            chinese = any(character >= "\u3000" for character in line)
            font = "Chinese" if chinese else "Bold" if self.bold else "Plain"
            code = line.encode("utf-16-be" if chinese else "cp1252").hex()
            y = 792 - self.y - number * self.size * 1.2
            yield f"BT /{font} {self.size} Tf {self.x} {y} Td <{code}> Tj ET"


class Picture:
    """A grey image over the whole page, as a scanner leaves."""

    def drawn(self):
        yield "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID c0> EI Q"


_LATIN = "<< /Type /Font /Subtype /Type1 /BaseFont /{} /Encoding /WinAnsiEncoding >>"
_FONTS = f"""/Plain {_LATIN.format("Courier")} /Bold {_LATIN.format("Courier-Bold")}
/Chinese << /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [<<
/Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light
/CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>] >>"""
_LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"


def make_pdf(*pages, locked=False):
    """Each page is a string, set as one wrapped paragraph, or a list of things drawn in that order."""
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for page in pages:
        items = [Text(page, wrap=75)] if isinstance(page, str) else page
        stream = "\n".join(operation for item in items for operation in item.drawn())
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            f" /Resources << /Font << {_FONTS} >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {_LOCK if locked else ''} >>"
    return f"{body}{index}{trailer}\nstartxref\n{len(body)}\n%%EOF".encode()


def make_docx(*paragraphs):
    """A paragraph that starts with "# " is a heading."""
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text.removeprefix("# "), "Heading 1" if text.startswith("# ") else None)
    return saved(document)


def saved(document):
    """The bytes of a python-docx, python-pptx or openpyxl document."""
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def make_zip(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()
