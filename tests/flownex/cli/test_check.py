import json
from argparse import Namespace

import pytest

from flownex.cli import check
from tenants.refusal import Refusal
from tests.support.model_server import ModelServer, Raw

PASSAGES = ["The meeting opened. The board approved a loan of $40,000 in May.", "董事会没有批准新的预算。"]
CLAIMS = [
    "The board approved a loan of $40,000 in May.",
    "董事会没有批准新的预算。",
    "In May, $40k was lent with the board's approval.",
    "The board approved a loan of $90,000 in May.",
]
GOOD = json.dumps({"id": 1, "claim": CLAIMS[2], "passages": PASSAGES})


@pytest.fixture
def run(tmp_path, capsys):
    def run(*lines):
        (path := tmp_path / "claims.jsonl").write_text("\n".join(lines), "utf-8")
        check.run(Namespace(file=str(path)))
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


@pytest.fixture
def server(settings):
    with ModelServer() as server:
        settings.OPENAI_BASE_URL, settings.FLOWNEX_MODEL, settings.FLOWNEX_BACKOFF_SECONDS = (
            server.url,
            "m",
            0,
        )
        yield server


def test_each_line_gets_a_verdict(product, tmp_path):
    rows = [
        {"id": f"c{n}", "claim": claim, "passages": PASSAGES, "note": 1} for n, claim in enumerate(CLAIMS)
    ]
    rows.append({"id": 9, "claim": CLAIMS[0], "passages": []})
    text = "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    (path := tmp_path / "claims.jsonl").write_bytes(text.encode("utf-8-sig"))

    done = product.run("check", path)

    assert (done.returncode, done.stderr) == (0, "")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["id"] for line in lines] == [row["id"] for row in rows]
    assert [line["verdict"] for line in lines] == ["verified", "verified", "weak", "rejected", "weak"]
    assert lines[0]["confidence"] > lines[2]["confidence"] > lines[3]["confidence"]
    assert "90,000" in lines[3]["reason"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("not JSON", "Invalid JSON"),
        ("[1]", "should be an object"),
        ('{"claim": "x", "passages": []}', "id: Field required"),
        ('{"id": 2, "claim": " ", "passages": []}', "claim: String should have at least"),
        ('{"id": 2, "claim": "x", "passages": "text"}', "passages: Input should be"),
        pytest.param("x" * 200_001, "longer than", id="too long"),
    ],
)
def test_a_bad_line_is_named_before_anything_is_judged(run, server, line, cause):
    with pytest.raises(Refusal, match=f"line 3 .*{cause}"):
        run(GOOD, "", line)
    assert not server.requests


def test_a_configured_judge_rules_in_order_after_a_short_outage(run, server):
    server.script["judge"] = lambda asked: Raw(503) if asked is server.requests[0] else None
    lines = run(*(json.dumps({"id": n, "claim": CLAIMS[2 + n % 2], "passages": PASSAGES}) for n in range(30)))
    assert [(line["id"], line["verdict"]) for line in lines] == list(enumerate(["verified", "rejected"] * 15))


def test_a_lasting_outage_is_named(run, server):
    server.script["judge"] = lambda asked: Raw(503)
    with pytest.raises(Refusal, match="HTTP 503"):
        run(GOOD)
