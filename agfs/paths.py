"""Paths inside a space: relative, with forward slashes, and never leading out of it."""

import unicodedata
from collections.abc import Collection, Iterator

PATH_LENGTH = 500


class BadPath(ValueError):
    pass


def clean_path(path: str) -> str:
    path = unicodedata.normalize("NFC", path)
    if len(path) > PATH_LENGTH:
        raise BadPath(f"A path has at most {PATH_LENGTH} characters.")
    printable = path.replace("\u3000", " ").isprintable()  # Chinese names use the wide space
    if "\\" in path or not printable or {"", ".", ".."} & set(path.split("/")):
        raise BadPath(f"{path!r} is not a plain relative path.")
    return path


def folders_of(path: str) -> Iterator[str]:
    return (path[:place] for place, character in enumerate(path) if character == "/")


def file_and_folder(paths: Collection[str]) -> str | None:
    """A path that is a file, and also the folder of another."""
    return next((folder for path in paths for folder in folders_of(path) if folder in paths), None)
