from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphs.reports.charts import Chart, Series
from graphs.reports.html import to_html
from graphs.reports.layout import lay_out
from graphs.reports.markdown import to_markdown
from graphs.reports.svg import WIDTH, to_svg
from tests.support.tasks import NOTES, finish, start

HOSTILE = "<script>x</script> a|b"
QUERY = 'SELECT "Item", sum("Cost") AS "Cost" FROM costs GROUP BY 1 ORDER BY 2 DESC'


@pytest.mark.parametrize("kind", ["bar", "line"])
def test_a_chart_is_drawn_from_its_querys_result_and_its_labels_stay_text(model, kind):
    def execute(asked):
        if found := [item for item in asked.material if item.get("sql") == QUERY]:
            return {"claims": [{"text": "Cost by item.", "result": found[0]["result"], "chart": kind}]}
        return {"calls": [{"tool": "sql", "arguments": {"queries": [QUERY]}}]}

    model.script["executor"] = execute
    costs = f"Item,Cost\nCranes,1000\nCranes,200\n{HOSTILE},600\n"
    layout = lay_out(finish(start(files={"notes.md": NOTES, "costs.csv": costs})).reports.get())

    assert "|Cranes|████████████ 1,200|\n|&lt;script>x&lt;/script> a\\|b|██████ 600|" in to_markdown(layout)
    html = to_html(layout, lambda marker: "#")
    assert (html.count("<svg"), html.count("<script")) == (1, 0)
    assert "1,200" in html


@given(
    kind=st.sampled_from(["bar", "line"]),
    values=st.lists(
        st.none() | st.integers(-(10**12), 10**12) | st.floats(0.001, 10), min_size=1, max_size=39
    ),
)
def test_every_shape_stays_inside_the_picture(kind, values):
    labels = tuple(f"很长的名称 {n} " * (n % 9) for n in range(len(values) + 1))
    svg = ElementTree.fromstring(to_svg(Chart(kind, "c", "a", labels, (Series("s", (0, *values)),))))[0]
    height = float(svg.get("viewBox").split()[3])
    for shape in [*svg.iter("rect"), *svg.iter("circle")]:
        x, y = float(shape.get("x") or shape.get("cx")), float(shape.get("y") or shape.get("cy"))
        assert 0 <= x <= x + float(shape.get("width", 0)) <= WIDTH
        assert 0 <= y <= height
