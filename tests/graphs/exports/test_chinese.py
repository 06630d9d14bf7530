import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from django.utils.translation import override

from graphs.exports.edition import edition_of
from graphs.models import Report, Sentence
from tests.graphs.exports.test_formats import FILES as FORMATS
from tests.graphs.exports.test_formats import text_of
from tests.graphs.reports.stored import store_source
from tests.support.tasks import finish, start

FILES = {
    "记录.md": "港口项目的主要风险是钢材延迟交付。",
    "成本.csv": "年份,项目,成本\n2024,起重机,100\n2025,起重机,150\n2025,钢材,70\n",
}


def test_the_exact_checks_give_their_reasons_in_the_reports_language(working):
    report = finish(start("为港口项目撰写一份经营分析报告，说明成本和风险。", FILES)).reports.get()
    reasons = {each.reason for each in edition_of(report).evidence.values()}
    assert reasons == {"与资料原文一致。", "查询结果与这些数字一致。"}


def with_trouble(report):
    store_source(report.task, "scan.pdf", problem="The PDF is password-protected.")
    report.missing = [{"title": "2025", "reason": "None of its claims passed the verifier."}]
    report.save()
    doubted = Sentence.objects.filter(section__report=report, position=0)
    doubted.update(flag="unconfirmed", note="The evidence is only indirect.")
    report.task.claims.update(reason="The query gives these figures.")
    return report


@pytest.mark.parametrize("format", FORMATS)
def test_a_report_keeps_to_its_language_whoever_exports_it(written, export, format):
    chinese = text_of(export(with_trouble(written("zh")), format), format)
    assert "只有间接证据" in chinese
    assert re.findall("password|verifier|indirect|thesefigures|page1|rows1", chinese) == []
    with override("zh-hans"):
        english = text_of(export(with_trouble(written("en")), format), format)
    assert "onlyindirect" in english
    assert re.findall("[一-鿿]+", english) == []


def test_a_reports_date_is_in_the_instances_time_zone(written, settings):
    settings.FLOWNEX_TIME_ZONE = ZoneInfo("Asia/Shanghai")
    Report.objects.filter(pk=written("zh").pk).update(created_at=datetime(2025, 3, 31, 17, tzinfo=UTC))
    assert edition_of(Report.objects.get()).byline == "第 1 版 · 2025年4月1日"
