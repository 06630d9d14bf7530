"""Paths inside a space: relative, with forward slashes, and never leading out of it."""

import unicodedata

PATH_LENGTH = 500


class BadPath(ValueError):
    pass


def clean_path(path: str) -> str:
    path = unicodedata.normalize("NFC", path)
    if len(path) > PATH_LENGTH:
        raise BadPath(f"A path has at most {PATH_LENGTH} characters.")
    if "\\" in path or not path.isprintable() or {"", ".", ".."} & set(path.split("/")):
        raise BadPath(f"{path!r} is not a plain relative path.")
    return path
