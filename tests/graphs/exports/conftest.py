import pytest

from graphs.exports.storing import export_report
from tests.graphs.reports.stored import store_claim, store_node, store_report, store_source, store_task
from tests.support.servers import require_chinese_font

SALES = {
    "columns": ["Day", "Revenue", "Share", "Paid", "Account"],
    "rows": [["2025-01-31", 1200, 0.25, True, "007"], ["2025-02-28", None, 0.75, False, 12345678901234567]],
}
WORDS = {
    "en": ("The port", "Costs", "Steel is late.", "Revenue was 1,200.", "Cost by item.", "Cranes"),
    "zh": ("港口报告", "成本", "钢材延迟交付。", "收入为1200元。", "各项成本。", "起重机"),
}


@pytest.fixture
def written(scoped):
    """Stores a report with a quote, a figure and a chart. `text` takes the place of all their words."""

    def write(language="en", text=None, **fields):
        title, heading, quoted, computed, caption, label = [text] * 6 if text else WORDS[language]
        task = store_task(language=language, **fields)
        node, notes, sheet = (
            store_node(task, "a"),
            store_source(task, "notes.md"),
            store_source(task, "a.csv"),
        )
        bars = {"columns": [label, label], "rows": [[label, 1200], ["B", -300]]}
        quote = store_claim(node, quoted, notes)
        figure = store_claim(node, computed, sheet, "rows 1-2", query=text or "SELECT 1", result=SALES)
        chart = store_claim(node, caption, sheet, "rows 1-2", query="SELECT 2", result=bars)
        node.claims.filter(pk=chart.pk).update(chart="bar")
        return store_report(task, {heading: [(quote,), [figure], [chart]], "Later": []}, title=title)

    return write


@pytest.fixture
def export(settings):
    def export(report, format, **options):
        if (format, report.task.language) == ("pdf", "zh") and settings.FLOWNEX_SYSTEM_FONTS:
            require_chinese_font()
        return export_report(task=report.task, format=format, actor=None, **options).content

    return export
