from tests.support.files import read

PYTHON = """\
import os


class Till:
    rate = 2

    @property
    def total(
        self,
    ):
        def inner():
            return 1

        return inner()


DEFAULT = Till()
"""


def test_code_is_cut_at_definitions(tmp_path):
    blocks = read(tmp_path, "shop/till.py", PYTHON).blocks
    assert [(block.locator, block.heading, block.kind) for block in blocks] == [
        ("line 1", "", "code"),
        ("lines 4-5", "Till", "code"),
        ("lines 7-14", "Till > total", "code"),
        ("line 17", "", "code"),
    ]


def test_braces_stay_with_their_function(tmp_path):
    code = "// Adds.\nexport function add(a, b) {\n  return a + b;\n}\nadd(1, 2);\n"
    blocks = read(tmp_path, "add.js", code).blocks
    assert [(block.locator, block.heading) for block in blocks] == [("lines 1-4", "add"), ("line 5", "")]


def test_each_passage_is_exactly_the_lines_that_its_locator_names(tmp_path):
    lines = [f"    value_{number} = {number}" if number % 7 else "" for number in range(400)]
    blocks = read(tmp_path, "long.py", "\r\n".join(lines)).blocks
    assert sum(block.text.count("=") for block in blocks) == sum(map(bool, lines))
    for block in blocks:
        first, last = map(int, block.locator.removeprefix("lines ").split("-"))
        assert block.text == "\n".join(lines[first - 1 : last])
        assert len(block.text) <= 1_200
