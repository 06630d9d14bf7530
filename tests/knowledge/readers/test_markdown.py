from tests.support.files import lines_of, read

POLICY = """\
---
title: "Travel policy"
---

## Fares

Book **economy** fares on [the portal](https://example.org/a_b), and keep
the `receipt` for <name> &amp; <b>finance</b>.

1. Ask first
   - [x] In writing

**Hotels**

> Stay near the office.

```sh
book --cheap
```

## Meals
"""


def test_markup_goes_and_structure_stays(tmp_path):
    blocks = read(tmp_path, "policy.md", POLICY).blocks
    assert [(block.heading, block.locator, block.kind) for block in blocks] == [
        ("Travel policy > Fares", "lines 2-11", "prose"),
        ("Travel policy > Fares > Hotels", "lines 13-15", "prose"),
        ("Travel policy > Fares > Hotels", "line 18", "code"),
        ("Travel policy > Meals", "line 21", "other"),
    ]
    assert blocks[0].text.split("\n") == [
        "Travel policy",
        "Fares",
        "Book economy fares on the portal, and keep the receipt for <name> & finance.",
        "Ask first",
        "In writing",
    ]


def test_a_table_of_figures_can_be_queried(tmp_path):
    text = "# Sales\n\n| City | Units |\n|---|---|\n| Porto | 1,200 |\n| *Faro* | 300 |\n| Braga | 20 |\n"
    reading = read(tmp_path, "sales.md", text)
    assert lines_of(reading, "table") == ["Sales", "City\tUnits", "Porto\t1,200", "Faro\t300", "Braga\t20"]
    [table] = reading.tables
    assert [(column.name, column.type) for column in table.columns] == [
        ("City", "text"),
        ("Units", "integer"),
    ]
    assert (table.title, table.locator, table.row_count) == ("Sales", "lines 3-7", 3)
