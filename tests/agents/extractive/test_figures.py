"""Figures from tables, checked against sums made by hand."""

import pytest

from agents.extractive.tables.periods import label, read_stamp
from graphs.models import Claim

BRIEFING = "Write a briefing."
ORDERS = """Order ID,Date,Region,Customer,Unit price,Sales (USD)
1001,2023-01-10,North,O'Neil Ltd,10,1000
1002,2023-05-10,South,Birch,20,3000
1003,2023-11-10,North,Birch,30,9000
1004,2024-01-15,North,O'Neil Ltd,10,1500
1005,2024-02-15,North East,Cedar,20,700
1006,2024-06-15,South,Birch,60,2800
"""
LEDGER = """Year,Kind,Item,Amount (EUR)
2023,Income,Tickets,900
2023,Income,Shop,300
2023,Expenses,Wages,800
2024,Income,Tickets,700
2024,Income,Shop,200
2024,Expenses,Wages,1150
"""
STATEMENT = """Line,2023,2024
Hardware,400,550
Services,200,230
Total revenue,600,780
Net profit,50,-20
"""
CHINESE = "年份,区域,销售额（万元）\n2023,华东,120\n2023,华南,80\n2024,华东,150\n2024,华南,60\n"


def figures(report, table):
    return " ".join(line for lines in report(BRIEFING, {"t.csv": table}).values() for line in lines)


def test_a_part_year_is_set_against_the_same_months_and_prices_are_not_summed(report):
    text = figures(report, ORDERS)
    assert "sales rose 25.0%, from $4,000 in January to June 2023 to $5,000 in January to June 2024" in text
    assert "“South” made up 56.0% of sales" in text
    assert "price" not in text
    assert "Order ID" not in text


def test_income_and_expenses_are_kept_apart_and_set_against_each_other(report):
    text = figures(report, LEDGER)
    assert "income fell 25.0%, from €1,200 in 2023 to €900 in 2024" in text
    assert "leaving a deficit of €250, after a surplus of €400 in 2023" in text
    assert "2,050" not in text
    drawn = Claim.objects.exclude(chart="").get().citations.get().result
    assert drawn["rows"] == [["2023", 1200, 800], ["2024", 900, 1150]]


def test_a_statement_gives_its_totals_and_no_percentage_across_zero(report):
    text = figures(report, STATEMENT)
    assert "total revenue rose 30.0%, from 600 in 2023 to 780 in 2024" in text
    assert "Net profit went from 50 in 2023 to -20 in 2024." in text


def test_a_balance_is_compared_at_a_moment_and_not_summed(report):
    table = "Year,Quarter,Cash balance\n2023,3,410\n2023,4,500\n2024,1,520\n2024,2,610\n2024,3,615\n"
    assert "cash balance rose 50.0%, from 410 in Q3 2023 to 615 in Q3 2024" in figures(report, table)


def test_a_table_without_numbers_gives_no_figures(report):
    assert figures(report, "Date,Name\n2024-01-02,Ada\n2024-02-03,Bo\n") == ""


def answers(report, files, expected):
    """A goal of several questions gets a section for each."""
    sections = report("\n".join(expected), files)
    return {question: " ".join(lines) for question, lines in sections.items()}


def test_a_number_question_gets_one_figure(report):
    expected = {
        "What were total sales in the North in 2023?": "Sales for North came to $10,000 in 2023.",
        "What were sales in the North East in Q1 2024?": (
            "Sales for North East came to $700 in January to March 2024."
        ),
        "How much did we sell to O'Neil Ltd in 2023?": "Sales for O'Neil Ltd came to $1,000 in 2023.",
        "Which customer had the highest sales in 2023?": (
            "Birch had the highest total sales in 2023, at $12,000."
        ),
        "What was the average unit price in 2023?": "Unit price averaged 20 a row in 2023.",
        "How many orders did Birch place in 2023?": "The table orders.csv has 2 rows for Birch in 2023.",
        "What were sales by region in 2023?": (
            "Total sales in 2023, by region: North $10,000 and South $3,000."
        ),
        "Which month had the lowest sales in 2024?": (
            "February 2024 had the lowest total sales in January to June 2024, at $700."
        ),
    }
    assert answers(report, {"orders.csv": ORDERS}, expected) == expected


def test_which_is_answered_with_names(report):
    table = "Year,Project,Status,Budget,Spent\n2023,Ash,Done,90,80\n2023,Oak,Done,50,40\n"
    table += "2024,Ash,Late,100,120\n2024,Oak,Done,60,50\n"
    expected = {
        "Which projects are late?": "For Late, the table lists Ash.",
        "Which projects were over budget in 2024?": "Over budget: Ash (120 against 100).",
        "Which project's budget grew fastest?": (
            "The fastest growth: budget for “Oak” rose 20.0%, from 50 in 2023 to 60 in 2024, a change of 10."
        ),
    }
    assert answers(report, {"work.csv": table}, expected) == expected


def test_a_question_about_rows_that_the_table_lacks_gets_no_figure(report):
    expected = {
        "What were total sales in the West in 2023?": "",
        "What were total sales in 2019?": "",
        "What were online sales in 2023?": "",
    }
    assert answers(report, {"orders.csv": ORDERS}, expected) == expected


def test_a_chinese_number_question_is_answered_in_chinese(report):
    expected = {
        "2024年华东的销售额是多少？": "2024年华东的销售额合计150万元。",
        "2023年哪个区域的销售额最低？": "2023年销售额合计最低的是华南，为80万元。",
        "2024年销售额同比增长多少？": "2024年销售额为210万元，较2023年的200万元增长5.0%，变动额为10万元。",
        "2024年华北的销售额是多少？": "",
    }
    assert answers(report, {"销售.csv": CHINESE}, expected) == expected


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("2024-07", "July 2024"),
        ("Jul 2024", "July 2024"),
        ("2024年7月", "July 2024"),
        ("07/2024", "July 2024"),
        ("Q3 2024", "Q3 2024"),
        ("2024年第三季度", "Q3 2024"),
        ("H2 2024", "July to December 2024"),
        ("2024年1-6月", "January to June 2024"),
        ("Nine months ended 30 September 2024", "January to September 2024"),
        ("FY24", "FY24"),
        ("2023/24", "2023/24"),
        ("2011/12", "2011/12"),
    ],
)
def test_periods_are_read_however_they_are_spelled(spelling, name):
    assert label([read_stamp(spelling)], "en") == name
