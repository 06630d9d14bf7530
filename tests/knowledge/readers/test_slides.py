import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from knowledge.content import Unreadable
from tests.support.files import lines_of, read, saved

BOX = (0, 0, 900_000, 900_000)


@pytest.fixture
def deck():
    deck = Presentation()
    first = deck.slides.add_slide(deck.slide_layouts[1])
    first.shapes.title.text = "Outlook"
    first.placeholders[1].text = "Demand is rising.\nPrices"
    first.shapes.add_group_shape().shapes.add_textbox(*BOX).text = "Grouped text."
    first.notes_slide.notes_text_frame.text = "Mention the new plant."
    data = CategoryChartData()
    data.categories = ["North", "South"]
    data.add_series("Revenue", [4.4, 12])
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.PIE, *BOX, data)
    return saved(deck)


def test_a_slide_gives_its_shapes_and_notes_under_its_own_title(tmp_path, deck):
    first, second = read(tmp_path, "deck.pptx", deck).blocks
    assert first.text == "Outlook\nDemand is rising.\nPrices\nGrouped text.\nMention the new plant."
    assert [(block.locator, block.heading) for block in (first, second)] == [
        ("slide 1", "Outlook"),
        ("slide 2", ""),
    ]


def test_a_charts_data_is_a_table(tmp_path, deck):
    reading = read(tmp_path, "deck.pptx", deck)
    assert lines_of(reading, "table") == ["Category\tRevenue", "North\t4.4", "South\t12"]
    assert [(table.locator, table.columns[1].type) for table in reading.tables] == [("slide 2", "number")]


def test_too_many_slides_are_refused(tmp_path, deck):
    with pytest.raises(Unreadable, match="2 slides, more than the limit of 1"):
        read(tmp_path, "deck.pptx", deck, pages=1)
