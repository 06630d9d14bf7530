import json

import pytest

from knowledge.content import Unreadable
from tests.support.files import read

ORDERS = [
    {"city": "Porto", "order": {"units": 12}, "tags": ["new", "web"]},
    {"city": "Faro", "order": {"units": 3}},
]


def test_values_keep_their_paths_and_records_become_a_table(tmp_path):
    company = {"name": "华星", "listed": False, "about": "It makes pumps. It sells them abroad."}
    reading = read(tmp_path, "acme.json", json.dumps({"company": company, "orders": ORDERS}))
    assert [(block.locator, block.kind, block.text) for block in reading.blocks[:2]] == [
        ("company.name", "other", "company.name: 华星\ncompany.listed: false"),
        ("company.about", "prose", "company.about\nIt makes pumps. It sells them abroad."),
    ]
    [table] = reading.tables
    assert (table.name, table.locator, table.row_count) == ("acme orders", "orders records 1-2", 2)
    assert [(column.name, column.type) for column in table.columns] == [
        ("city", "text"),
        ("order.units", "integer"),
        ("tags", "text"),
    ]


def test_json_lines_are_records(tmp_path):
    [table] = read(tmp_path, "orders.jsonl", "\r\n\r\n".join(map(json.dumps, ORDERS))).tables
    assert (table.name, table.locator, table.row_count) == ("orders", "records 1-2", 2)


def test_broken_json_is_refused_with_its_place(tmp_path):
    with pytest.raises(Unreadable, match="line 2, column 6"):
        read(tmp_path, "a.json", '{\n"a": }')
