"""Find the English in the source: what is marked for translation, and the sentences that code stores."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django.utils.translation.template import templatize

from graphs.localising.sentences import SENTENCE_END

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("flownex", "graphs", "agents", "knowledge", "agfs", "tenants", "audit")

_MARKER = re.compile(r"_|(n?)(p?)gettext(?:_lazy|_noop)?")
_STRING = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_TEMPLATE_CALL = re.compile(rf"\b(?:_|n?p?gettext)\({_STRING}(?:, {_STRING})*")
_SENTENCE = re.compile(r"(?=.*[a-z]{2})(?=.* )[A-Z{“`][^\\|]*(?:[a-z)}”\"A-Z0-9]\.|: \{\})")
# The ways in translate as they go, and the offline check of a bundle is a command.
_NEVER_STORED = ("flownex/", "audit/bundle.py")


class Marked(NamedTuple):
    context: str | None
    text: str | tuple[str, str]  # the singular and the plural, if it has both
    file: str


@cache
def modules():
    paths = sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    return {
        path.relative_to(ROOT).as_posix(): ast.parse(path.read_text("utf-8"))
        for path in paths
        if path.parent.name != "migrations"
    }


def marked():
    for file, tree in modules().items():
        yield from _calls(tree, file)
    for path in sorted((ROOT / "templates").rglob("*.*")):
        for call in _TEMPLATE_CALL.findall(templatize(path.read_text("utf-8"))):
            yield from _calls(ast.parse(f"{call})"), path.relative_to(ROOT).as_posix())


def _marker(node):
    if not isinstance(node, ast.Call):
        return None
    return _MARKER.fullmatch(getattr(node.func, "id", None) or getattr(node.func, "attr", ""))


def _calls(tree, file):
    for call in sorted(filter(_marker, ast.walk(tree)), key=lambda call: (call.lineno, call.col_offset)):
        plural, with_context = _marker(call).groups()
        arguments = call.args[: 1 + bool(plural) + bool(with_context)]
        if all(isinstance(argument, ast.Constant) for argument in arguments):
            texts = [argument.value for argument in arguments]
            context = texts.pop(0) if with_context else None
            yield Marked(context, tuple(texts) if plural else texts[0], file)


def stored_sentences():
    """Each unmarked English sentence below the ways in, with `{}` wherever a value goes, and its file."""
    found = {}
    for file, tree in modules().items():
        if not file.startswith(_NEVER_STORED):
            for text in _unmarked(tree):
                for sentence in filter(_SENTENCE.fullmatch, SENTENCE_END.split(text.strip())):
                    found.setdefault(sentence, file)
    return found


def _unmarked(node):
    if _marker(node) or _is_not_stored(node):
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield re.sub(r"\{[^{}]*\}", "{}", node.value)
        return
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in children)
        children = [part.value for part in children if isinstance(part, ast.FormattedValue)]
    for child in children:
        yield from _unmarked(child)


def _is_not_stored(node):
    """A docstring, a line of the log, a description for a model, or text that has its Chinese beside it."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.keyword(arg="description"):
            return True
        case ast.Call(func=ast.Attribute(value=ast.Name(id="logger"))):
            return True
        case ast.Dict(keys=keys):
            return any(isinstance(key, ast.Constant) and key.value == "zh" for key in keys)
    return False
