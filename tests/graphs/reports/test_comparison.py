import pytest

from graphs.models import Report
from graphs.reports.comparison import compare
from tests.graphs.reports.stored import store_report, store_task


@pytest.mark.parametrize(("sentences", "kinds"), [(50, {"changed"}), (51, {"removed", "added"})])
def test_rewordings_are_paired_only_while_that_is_cheap(scoped, sentences, kinds):
    task = store_task()
    new = store_report(task, {"Costs": [[f"Crane {n} is dear." for n in range(sentences)]]})
    Report.objects.update(version=2)
    new.refresh_from_db()
    old = store_report(task, {"Costs": [[f"Crane {n} is cheap." for n in range(sentences)]]})

    [section] = compare(old, new).sections
    assert {line.kind for line in section.lines} == kinds
