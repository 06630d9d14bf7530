import re
from itertools import combinations
from urllib.parse import parse_qs

from hypothesis import given
from hypothesis import strategies as st
from lxml.etree import fromstring

from flownex.web.tags import graph
from flownex.web.task.drawing import FULL, LOW, draw
from flownex.web.task.selection import Selection
from graphs.models import TaskNode

PAIRS = list(combinations("abcdefghijklm", 2))


def drawn(keys, edges):
    return draw([TaskNode(key=key) for key in keys], edges)


@given(st.lists(st.sampled_from(PAIRS), unique=True))
def test_edges_run_rightwards_and_nothing_covers_a_node(edges):
    drawing = drawn("abcdefghijklm", edges)
    boxes = {box.node.key: box for box in drawing.boxes}
    right = {key: box.x + box.shape.width for key, box in boxes.items()}
    bottom = {key: box.y + box.shape.height for key, box in boxes.items()}

    assert all(right[source] < boxes[target].x for source, target in edges)
    assert max(right.values()) <= drawing.width and max(bottom.values()) <= drawing.height
    assert all(a.x != b.x or abs(a.y - b.y) > a.shape.height for a, b in combinations(drawing.boxes, 2))
    for line in drawing.lines:
        for x, y in re.findall(r"L(\d+) (\d+)", line.path):
            assert not any(right[key] == int(x) and boxes[key].y <= int(y) <= bottom[key] for key in boxes)


def test_only_a_crowded_stage_gives_each_node_a_single_line():
    many = "bcdefghijk"
    drawing = drawn(f"a{many}z", [("a", key) for key in many] + [(key, "z") for key in many])

    assert [box.shape for box in drawing.boxes] == [FULL, *[LOW] * 10, FULL]
    assert drawing.height < 5 * FULL.height + 40


def test_an_edge_that_a_longer_path_implies_is_left_out():
    lines = drawn("abc", [("a", "b"), ("b", "c"), ("a", "c")]).lines

    assert [line.source.key + line.target.key for line in lines] == ["ab", "bc"]


def test_a_nodes_title_and_key_stay_text():
    node = TaskNode(key='a"&<b', title='"><img src=x>', role="researcher", status="ready")
    markup = graph(draw([node], []), Selection(tab="graph", path='"><i>', node=node.key), "en")
    [link] = fromstring(f"<svg>{markup}</svg>").iter("a")
    assert (link.get("title"), link[0].text, link.get("aria-current")) == (node.title, node.title, "true")
    assert parse_qs(link.get("href")[1:]) == {"tab": ["graph"], "path": ['"><i>'], "node": [node.key]}
