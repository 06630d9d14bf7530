"""Two small topics for the test site. In each, one page shares almost no word with the goal."""

from tests.support.web import article

TIDES = "Research tidal power in Orkney"
SECOND_ROUND_FACT = "Skerry Marine reported a loss of £4.2 million in 2025 after a gearbox failure."
TIDES_PAGES = {
    "/tides": article(
        "Tidal power in Orkney",
        "Tidal power is a way of making electricity from the fast currents between the islands of Orkney.",
        "The largest tidal array in Orkney is operated by Skerry Marine from a base in Kirkwall.",
        "Tidal turbines in Orkney generated 38 GWh of electricity in 2025.",
    ),
    "/grid": article(
        "Orkney's grid and tidal power",
        "A shortage of cable capacity has delayed three tidal projects in Orkney since 2023.",
        "Tidal power in Orkney cost £178 per MWh at the 2024 auction.",
        "A second cable will carry tidal power from Orkney to the mainland in 2028.",
    ),
    "/skerry": article(
        "Skerry Marine", SECOND_ROUND_FACT, "Skerry Marine employs 64 people on its tidal turbines."
    ),
    "/cakes": article("Baking", "A sponge cake needs 4 eggs and takes 25 minutes in a hot oven."),
}

BATTERIES = "调研钠离子电池储能的发展现状"
SECOND_ROUND_FACT_ZH = "青岚能源科技公司2025年亏损3200万元，原因是一条生产线停产。"
BATTERIES_PAGES = {
    "/钠电": article(
        "钠离子电池储能",
        "钠离子电池储能是一种以钠盐为原料、适合电网调峰的储能技术。",
        "国内最大的钠离子电池储能电站由青岚能源科技公司负责运营。",
        "2025年全国钠离子电池储能装机达到1.8吉瓦时。",
    ),
    "/成本": article(
        "钠离子电池储能的成本",
        "硬碳负极供应不足，导致多个钠离子电池储能项目延期。",
        "钠离子电池储能系统的成本预计在2028年降至每瓦时0.5元。",
    ),
    "/青岚": article(
        "青岚能源科技公司", SECOND_ROUND_FACT_ZH, "青岚能源科技公司现有员工420人，主要生产电池。"
    ),
}


def follow_the_lead(asked):
    """Quotes what it is shown, and asks after the operator once a page has named it."""
    passages = [item for item in asked.material if "passage" in item]
    claims = [
        {"text": line, "quotes": [{"passage": item["passage"], "text": line}]}
        for item in passages
        for line in item["text"].splitlines()
        if line.endswith(".")
    ]
    named = any("operated by Skerry Marine" in item["text"] for item in passages)
    gaps = {"open_questions": ["Is the operator sound?"], "queries": ["Skerry Marine"]}
    return {"claims": claims, **(gaps if named else {})}
