import re
import runpy
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

ROOT = Path(__file__).parents[2]
PACKAGES = ("flownex", "graphs", "agents", "knowledge", "agfs", "tenants", "audit")
MANUAL = (ROOT / "docs" / "settings.md").read_text("utf-8")
CODE = "\n".join(path.read_text("utf-8") for name in PACKAGES for path in (ROOT / name).rglob("*.py"))


@pytest.fixture
def read(monkeypatch):
    def read(topic, name, value):
        monkeypatch.setenv(name, value)
        return runpy.run_path(ROOT / "flownex" / "settings" / f"{topic}.py")[name]

    return read


def test_the_manual_lists_the_variables_that_the_code_reads():
    read = re.findall(r'(?:text|number|switch|choice|listed|zone|environ\.get)\(\s*"(FLOWNEX_\w+)"', CODE)
    first_cells = " ".join(re.findall(r"(?m)^\| ([^|]*)", MANUAL))

    assert set(read) == set(re.findall(r"FLOWNEX_\w+", first_cells))


def test_the_manual_gives_each_numbers_default():
    defaults = {name: int(value) for name, value in re.findall(r'number\("(\w+)", (\d[\d_]*)', CODE)}
    stated = {}
    for names, values in re.findall(r"(?m)^\| (`[^|]*) \| ([\d, ]+) \|", MANUAL):
        stated |= zip(re.findall(r"\w+", names), map(int, values.split(", ")), strict=True)

    assert len(defaults) > 25 and defaults.items() <= stated.items()


def test_each_setting_is_read():
    defined = set(re.findall(r"(?m)^ *(FLOWNEX_\w+) = ", CODE))

    assert defined - set(re.findall(r"settings\.(FLOWNEX_\w+)", CODE)) == set()


@pytest.mark.parametrize(
    ("topic", "name", "typed", "value"),
    [
        ("web", "FLOWNEX_DUCKDUCKGO", "True", True),
        ("exports", "FLOWNEX_SYSTEM_FONTS", "false", False),
        ("exports", "FLOWNEX_SYSTEM_FONTS", "", True),
        ("models", "FLOWNEX_LOCAL_MODELS", "1 ", True),
        ("models", "OPENAI_API_KEY", "sk-1\r\n", "sk-1"),
        ("monitoring", "FLOWNEX_LOG_FORMAT", "JSON", "json"),
        ("limits", "FLOWNEX_MAX_ADDED_NODES", "0", 0),
    ],
)
def test_a_value_is_read_as_people_type_it(read, topic, name, typed, value):
    assert read(topic, name, typed) == value


@pytest.mark.parametrize(
    ("topic", "name", "typed"),
    [
        ("web", "FLOWNEX_DUCKDUCKGO", "maybe"),
        ("monitoring", "FLOWNEX_LOG_LEVEL", "loud"),
        ("models", "FLOWNEX_MODEL_CONCURRENCY", "0"),
        ("cluster", "FLOWNEX_LEASE_SECONDS", "0"),
        ("limits", "FLOWNEX_MAX_FILE_MB", "100MB"),
    ],
)
def test_a_wrong_value_is_named(read, topic, name, typed):
    with pytest.raises(ImproperlyConfigured, match=name):
        read(topic, name, typed)
