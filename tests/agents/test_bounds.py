"""Narrowing never widens: a call passes several limits together exactly when it passes each alone."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from agents.failures import Denied
from agents.sandbox.bounds import UPLOADS, Bounds, Range, Rate
from agents.sandbox.layers import Layer, intersect

# Few names, which nest and resemble each other, so that the limits drawn do overlap.
FOLDERS = ["own", "own/a", "own/a/b", "own/ab", "inputs", "inputs/a", "shared"]
DOMAINS = ["test", "a.test", "b.a.test", "ba.test", "a.test.invalid"]
COLLECTIONS = [UPLOADS, *(f"00000000-0000-0000-0000-00000000000{n}" for n in (1, 2))]
TABLES = ["costs", "Costs", "pay"]
WORDS = ["x", "y", "1"]
TOOLS = ["search", "sql", "fetch"]
ARGUMENTS = ["top", "mode"]


def some(names):
    return st.lists(st.sampled_from(names), max_size=3).map(tuple)


ends = st.none() | st.integers(0, 4)
bounds = st.fixed_dictionaries(
    {},
    optional={
        "folders": some(FOLDERS),
        "domains": some(DOMAINS),
        "blocked_domains": some(DOMAINS),
        "collections": some(COLLECTIONS),
        "tables": some(TABLES),
        "ranges": st.dictionaries(st.sampled_from(ARGUMENTS), st.builds(Range, min=ends, max=ends)),
        "choices": st.dictionaries(st.sampled_from(ARGUMENTS), some(WORDS)),
        "rates": st.lists(st.builds(Rate, calls=st.integers(1, 3), seconds=st.integers(1, 2)), max_size=2),
    },
).map(Bounds.model_validate)
layers = st.builds(
    Layer,
    name=st.just("any"),
    tools=st.none() | st.dictionaries(st.sampled_from(TOOLS), bounds, min_size=2),
    without=st.lists(st.sampled_from(TOOLS), max_size=1).map(tuple),
    every=bounds,
)


def passes(check, value):
    try:
        check(value)
    except Denied:
        return False
    return True


def allowed_by(limits):
    """Everything, of a small world, that the limits let through."""
    if limits is None:
        return set()
    values = [None, -1, 0, 1, 2.5, 4, 5, True, "x", "1", (1, 4), ("x", "y"), ()]
    return {
        "the tool",
        *(("file", f) for f in FOLDERS if passes(limits.check_place, f"{f}/file.md")),
        *(("host", domain) for domain in DOMAINS if limits.allows_url(f"https://{domain}/")),
        *(("collection", name) for name in COLLECTIONS if limits.allows_collection(name)),
        *(("table", name) for name in TABLES if limits.allows_table(name)),
        *(
            ("values", repr(top), repr(mode))
            for top in values
            for mode in values
            if passes(limits.check_values, {"top": top, "mode": mode})
        ),
        *(
            ("calls", calls, seconds)
            for calls in (1, 2, 3, 4)
            for seconds in (1, 2)
            if all(calls <= rate.calls for rate in limits.rates if rate.seconds == seconds)
        ),
    }


@settings(max_examples=200)
@given(bounds, bounds)
def test_two_limits_together_allow_just_what_both_allow(one, other):
    assert allowed_by(one & other) == allowed_by(other & one) == allowed_by(one) & allowed_by(other)


@given(bounds, bounds)
def test_limits_mean_the_same_after_a_trip_through_a_token_or_the_database(one, other):
    both = one & other
    assert Bounds.model_validate_json(both.model_dump_json()) == Bounds.model_validate(both.stated()) == both


@given(st.lists(layers, min_size=1, max_size=3))
def test_a_token_allows_just_what_every_layer_allows(later):
    chain = [Layer(name="role", tools=dict.fromkeys(TOOLS[:2], Bounds())), *later]
    for tool in TOOLS:
        each = [allowed_by(layer.bounds_of(tool)) for layer in chain]
        assert allowed_by(intersect(chain).get(tool)) == set.intersection(*each)


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://bank.test/a", True),
        ("HTTP://News.BANK.test.:8443/?q=1", True),
        ("https://银行.test/", True),
        ("https://secret.bank.test/", False),
        ("https://a.secret.bank.test./", False),
        ("https://mybank.test/", False),
        ("https://bank.test.evil.test/", False),
        ("https://bank.test@evil.test/", False),
        ("https://evil.test\\@bank.test/", False),
        ("https://evil.test\\.bank.test/", False),
        ("https://evil.test%2f.bank.test/", False),
        ("https://evil.test#.bank.test/", False),
        ("https://b\N{CYRILLIC SMALL LETTER A}nk.test/", False),
        ("https://evil.test\n.bank.test/", False),
        ("https://\ud800.bank.test/", False),
        ("ftp://bank.test/", False),
        ("bank.test", False),
        ("https://[", False),
    ],
    ids=ascii,
)
def test_a_domain_covers_its_subdomains_and_nothing_that_only_looks_like_it(url, allowed):
    limits = Bounds(domains=("bank.test", "银行.test"), blocked_domains=("secret.bank.test",))
    assert limits.allows_url(url) == allowed


@pytest.mark.parametrize(
    "typed", [" Bank.TEST ", "*.bank.test", ".bank.test", "https://bank.test/", "bank.test."]
)
def test_a_domain_is_read_as_people_type_it(typed):
    assert Bounds(domains=(typed,)).domains == ("bank.test",)


@pytest.mark.parametrize(
    "written",
    [
        {"domain": ["a.test"]},
        {"domains": ["a.test/news"]},
        {"domains": ["*"]},
        {"domains": ["0.1"]},
        {"folders": [""]},
    ],
)
def test_a_limit_that_would_not_mean_what_it_says_is_refused(written):
    with pytest.raises(ValidationError):
        Bounds.model_validate(written)
