"""`make messages`: bring the Chinese catalogue in line with the source, and compile it. Needs no gettext."""

import sys
from io import BytesIO

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from tests.translations.sources import ROOT, marked

PO = ROOT / "flownex/locale/zh_Hans/LC_MESSAGES/django.po"
MO = PO.with_suffix(".mo")


def stored():
    with PO.open("rb") as file:
        return read_po(file, abort_invalid=True)


def updated():
    """Exactly the strings that are marked now, in the order of the source, with the translations so far."""
    old, catalogue = stored(), stored()
    for message in old:
        if message.id:
            catalogue.delete(message.id, message.context)
    for context, text, _file in marked():
        known = old.get(text, context)
        string = known.string if known else ""
        string = string[0] if isinstance(string, tuple) else string
        catalogue.add(text, (string,) if isinstance(text, tuple) else string, context=context)
    return catalogue


def untranslated(catalogue):
    return [message.id for message in catalogue if message.id and not any(message.string)]


def compiled(catalogue):
    write_mo(file := BytesIO(), catalogue)
    return file.getvalue()


def save(catalogue):
    with PO.open("wb") as file:
        write_po(file, catalogue, width=0)
    MO.write_bytes(compiled(stored()))


if __name__ == "__main__":
    save(current := updated())
    if missing := untranslated(current):
        sys.exit(
            "\n".join([f"Translate these in {PO.relative_to(ROOT)}, and run this again:", *map(str, missing)])
        )
