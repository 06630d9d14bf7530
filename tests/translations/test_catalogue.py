"""The Chinese catalogue fits the source. When one of these fails, `make messages` says what to do."""

import re

import pytest
from babel.messages.mofile import read_mo

from tests.translations import catalogue

PLACEHOLDER = re.compile(r"%%|%(?:\(\w+\))?[\d.]*[a-zA-Z]|%|\{\w*\}|</?\w+[^>]*>")
HALF_WIDTH = re.compile(r"[一-鿿][,;:?!(]|[一-鿿]\.(?!\w)|[,;)][一-鿿]")


def pairs(messages):
    """Chinese has one form, which stands for the English plural."""
    last = lambda forms: forms if isinstance(forms, str) else forms[-1]  # noqa: E731
    return {(one.context, last(one.id)): last(one.string) for one in messages if one.id and any(one.string)}


@pytest.fixture(scope="module")
def translated():
    return pairs(catalogue.stored())


def test_each_marked_string_has_its_chinese():
    assert catalogue.untranslated(catalogue.updated()) == []


def test_each_translation_keeps_the_placeholders_and_the_markup(translated):
    differing = [
        english
        for (_context, english), chinese in translated.items()
        if sorted(PLACEHOLDER.findall(english)) != sorted(PLACEHOLDER.findall(chinese))
    ]
    assert len(translated) > 1000
    assert differing == []


def test_chinese_is_followed_by_full_width_punctuation(translated):
    assert [chinese for chinese in translated.values() if HALF_WIDTH.search(chinese)] == []


def test_the_compiled_catalogue_is_current(translated):
    with catalogue.MO.open("rb") as file:
        assert pairs(read_mo(file)) == translated
