"""How well the verifier tells supported claims from the rest, with whichever judge is configured.

    python benchmarks/claims.py FOLDER [--sample N] [--skip N] [--fit] [--exact]

FOLDER holds claims.jsonl (source, claim, passages, label). "Kept" is the share of supported claims that are
verified, "let through" the share of the others, and "errors left" the share of verified claims that are bad
when 30% start out so.
"""

import argparse
import json
import os
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import django
import numpy as np

Row = dict[str, Any]
BAD_SHARE, FOLDS, LET_THROUGH = 0.3, 5, 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, help="about this many rows, seeded, by source and label")
    parser.add_argument("--skip", type=int, default=0, help="leave out the sample of this size first")
    parser.add_argument("--fit", action="store_true", help="refit the weights, and cross-validate them")
    parser.add_argument("--exact", action="store_true", help="score the exact checks on made-up claims too")
    arguments = parser.parse_args()
    path = arguments.folder / "claims.jsonl"
    if not path.is_file():
        parser.error(f"{path} is missing")
    rows = [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]
    if arguments.skip:
        skipped = sample(rows, arguments.skip)
        rows = [row for row in rows if row not in skipped]
    rows = sample(rows, arguments.sample or len(rows))
    with tempfile.TemporaryDirectory(prefix="flownex-benchmark-") as scratch:
        os.environ.update(
            FLOWNEX_HOME=scratch, DATABASE_URL="", REDIS_URL="", DJANGO_SETTINGS_MODULE="flownex.settings"
        )
        django.setup()
        from flownex.cli.check import check_claims

        if arguments.fit:
            cross_validate(rows)
        else:
            rulings = list(check_claims([(row["claim"], row["passages"]) for row in rows]))
            report(rows, [ruling.verdict for ruling in rulings], [ruling.confidence for ruling in rulings])
        if arguments.exact:
            score_sentences(rows)
            score_figures(Path(scratch))


def sample(rows: list[Row], size: int) -> list[Row]:
    """Shuffled, so that no batch is all of one label."""
    strata, chance = defaultdict(list), random.Random(0)
    for row in rows:
        strata[row["source"], row["label"]].append(row)
    share = min(size / len(rows), 1)
    chosen = [row for group in strata.values() for row in chance.sample(group, round(len(group) * share))]
    return chance.sample(chosen, len(chosen))


def report(rows: list[Row], verdicts: Sequence[str], confidences: Sequence[float]) -> None:
    titles = ("rows", "AUC", "kept", "let through", "wrongly rejected", "errors left", "pending")
    print(f"{'source':<12}" + "".join(f"{title:>{len(title) + 4}}" for title in titles))
    good, verdict, confidence = is_supported(rows), np.array(verdicts), np.array(confidences)
    for source in [*sorted({row["source"] for row in rows}), "all"]:
        mine = np.array([source in (row["source"], "all") for row in rows])
        kept, through = ((verdict[mine & side] == "verified").mean() for side in (good, ~good))
        left = BAD_SHARE * through / (BAD_SHARE * through + (1 - BAD_SHARE) * kept) if kept or through else 0
        margins = confidence[mine & good, None] - confidence[mine & ~good]
        shares = (kept, through, (verdict[mine & good] == "rejected").mean(), left)
        cells = [
            mine.sum(),
            f"{(np.sign(margins).mean() + 1) / 2:.3f}",
            *(f"{share:.1%}" for share in shares),
        ]
        cells.append((verdict[mine] == "pending").sum())
        print(f"{source:<12}" + "".join(f"{c:>{len(t) + 4}}" for c, t in zip(cells, titles, strict=True)))
    bands = np.minimum(confidence * 5, 4).astype(int)
    shown = (f"{n / 5:.1f}-{(n + 1) / 5:.1f}: {good[bands == n].mean():.0%}" for n in sorted(set(bands)))
    print("supported, by confidence:", ", ".join(shown))


def is_supported(rows: list[Row]) -> Any:
    return np.array([row["label"] == "supported" for row in rows])


class Credulous:
    """A judge that accepts everything, and keeps what it was shown."""

    def __init__(self) -> None:
        self.cases: list[Any] = []

    def rule(self, cases: Sequence[Any]) -> list[Any]:
        from agents.verifier import Ruling

        self.cases += cases
        return [Ruling("verified", "judge", "", 1)] * len(cases)


def cross_validate(rows: list[Row]) -> None:
    """Each row is scored by weights, and a threshold, that were fitted without it."""
    from django.conf import settings

    from agents.verifier import entailment, likelihood, verify_texts

    judge, local = Credulous(), settings.FLOWNEX_LOCAL_MODELS
    rulings = verify_texts([(row["claim"], row["passages"]) for row in rows], judge=judge)
    verdicts = np.array([ruling.verdict for ruling in rulings])
    confidences = np.array([ruling.confidence for ruling in rulings], dtype=float)
    reached = np.array([n for n, ruling in enumerate(rulings) if ruling.method == "judge"])
    verdicts[reached], confidences[reached] = "weak", likelihood.NO_TELLING
    comparable = list(filter(likelihood.can_compare_words, judge.cases))
    places = reached[list(map(likelihood.can_compare_words, judge.cases))]
    found = list(map(entailment.signals_with_entailment if local else likelihood.signals, comparable))
    values, good = np.array([list(one.values()) for one in found], dtype=float), is_supported(rows)[places]
    eligible = np.array([one.get("contradiction", 0) < 0 for one in found])
    bad = ~is_supported(rows)

    def fit(part: Any) -> tuple[Any, float]:
        weights = regress(values[part], good[part])
        allowed = int((LET_THROUGH * bad.sum() - (verdicts[settled] == "verified").sum()) * part.mean())
        scores = np.sort((logistic(values @ weights) * eligible)[part & ~good])
        return weights, float(scores[-allowed - 1])

    settled = np.setdiff1d(np.flatnonzero(bad), places)
    for fold in range(FOLDS):
        held = np.arange(len(places)) % FOLDS == fold
        weights, threshold = fit(~held)
        confidences[places[held]] = scores = logistic(values[held] @ weights)
        verdicts[places[held]] = np.where((scores > threshold) & eligible[held], "verified", "weak")
    report(rows, list(verdicts), list(confidences))
    weights, threshold = fit(np.ones(len(places), dtype=bool))
    print("WEIGHTS =", dict(zip(found[0], weights.round(2).tolist(), strict=True)))
    if local:
        print(f"THRESHOLD = {threshold:.2f}")


def logistic(scores: Any) -> Any:
    return 1 / (1 + np.exp(-scores))


def regress(values: Any, good: Any) -> Any:
    """Logistic regression by Newton's method, with a ridge."""
    weights, ridge = np.zeros(values.shape[1]), 0.5 * np.eye(values.shape[1])
    for _ in range(25):
        chance = logistic(values @ weights)
        curvature = (values.T * (chance * (1 - chance))) @ values + ridge
        weights += np.linalg.solve(curvature, values.T @ (good - chance) - ridge @ weights)
    return weights


CORRUPTIONS: dict[str, tuple[str, Callable[[re.Match[str]], str]]] = {
    "changed number": (r"(?<![\d.,A-Za-z])[1-9]\d?(?![\d,])", lambda match: str(int(match[0]) * 2 + 7)),
    "changed year": (r"(?<!\d)(?:19|20)\d\d(?!\d)", lambda match: str(int(match[0]) - 3)),
    "swapped name": (r"(?<=[a-z] )[A-Z][a-z]{3,}", lambda match: "Okonkwo"),
    "dropped negation": (r" not\b(?! only)| never\b|没有|不(?=[能会是要可得])", lambda match: ""),
}


def score_sentences(rows: list[Row]) -> None:
    """Sentences of the passages themselves: as they are with no judge, then spoiled with a credulous one."""
    from agents.verifier import verify_texts

    chance, sentences = random.Random(0), list(whole_sentences(rows))
    rulings = verify_texts(chance.sample(sentences, min(len(sentences), 1_000)), judge=None)
    print(f"whole sentences verified: {mean(r.verdict == 'verified' for r in rulings):.1%} of {len(rulings)}")
    for name, (pattern, change) in CORRUPTIONS.items():
        spoiled = [
            (new, near) for old, near in sentences if (new := re.sub(pattern, change, old, count=1)) != old
        ]
        rulings = verify_texts(chance.sample(spoiled, min(len(spoiled), 200)), judge=Credulous())
        stopped = mean(ruling.verdict != "verified" for ruling in rulings)
        rejected = mean(ruling.verdict == "rejected" for ruling in rulings)
        print(f"{name}: {stopped:.1%} of {len(rulings)} stopped, {rejected:.1%} rejected")


def whole_sentences(rows: list[Row]) -> Iterator[tuple[str, list[str]]]:
    """By a plainer rule than the product's own, which would agree with itself."""
    for row in rows:
        for part in re.split(r"\n|(?<=[a-z\d]{3}[.!?]) +(?=[A-Z])|(?<=。)", "\n".join(row["passages"])):
            if re.fullmatch(r"[A-Z\u4e00-\u9fff].{15,300}[.。]", sentence := part.strip()):
                yield sentence, row["passages"]


def score_figures(scratch: Path) -> None:
    """Claims that code words from a made-up table, whose true figures Python works out."""
    from django.core.management import call_command

    from agents.protocol import DraftClaim
    from agents.verifier import verify
    from flownex.cli.files import read_paths

    chance = random.Random(0)
    sales = {
        (shop, year): chance.randrange(10**5, 10**7)
        for shop in "ABCDEFGHIJKLMNOPQRST"
        for year in (2024, 2025)
    }
    path = scratch / "sales.csv"
    path.write_text("Shop,Year,Sales\n" + "".join(f"{s},{y},{v}\n" for (s, y), v in sales.items()), "utf-8")

    def claims(error: float) -> Iterator[DraftClaim]:
        for shop in sorted({shop for shop, _ in sales}):
            old, new = (
                f"(SELECT Sales FROM sales WHERE Shop = '{shop}' AND Year = {y})" for y in (2024, 2025)
            )
            level, change = sales[shop, 2025] * error, (sales[shop, 2025] - sales[shop, 2024]) * error
            share, up = abs(change) / sales[shop, 2024], change > 0
            for text, query in (
                (f"Sales were {level:,.0f} in 2025.", new),
                (f"Sales came to {level / 1e6:.2f} million.", new),
                (f"2025年销售额为{level / 1e4:.1f}万。", new),
                (f"Sales {'rose' if up else 'fell'} by {abs(change):,.0f}.", f"{new} - {old}"),
                (f"销售额{'增长' if up else '下降'}{share:.1%}。", f"({new} - {old}) / {old}"),
            ):
                yield DraftClaim(text=text, query=f"SELECT {query}", worded_by_code=True)

    call_command("migrate", verbosity=0)
    with read_paths([path]) as versions:
        for name, error in (("correct", 1), ("inflated", 1.2)):
            checked = verify(list(claims(error)), sources=[versions[0].pk], findings={}, judge=None)
            print(
                f"{name} computed figures verified: {mean(c.verified for c in checked):.1%} of {len(checked)}"
            )


if __name__ == "__main__":
    main()
