from graphs.exports.edition import edition_of
from tests.support.tasks import finish, start

FILES = {
    "记录.md": "港口项目的主要风险是钢材延迟交付。",
    "成本.csv": "年份,项目,成本\n2024,起重机,100\n2025,起重机,150\n2025,钢材,70\n",
}


def test_the_exact_checks_give_their_reasons_in_the_reports_language(working):
    report = finish(start("为港口项目撰写一份经营分析报告，说明成本和风险。", FILES)).reports.get()
    reasons = {each.reason for each in edition_of(report).evidence.values()}
    assert reasons == {"与资料原文一致。", "查询结果与这些数字一致。"}
