import uuid

import pytest

from knowledge.ingest import read_version
from knowledge.models import Document
from knowledge.search import search
from tenants.scope import tenant_scope
from tests.support.library import read_documents, upload

pytestmark = pytest.mark.usefixtures("scoped")

OTHERS = {f"other-{number}.md": f"The canteen served menu {number} on time." for number in range(8)}
NOTICE = (
    "The board discussed the warehouse lease at length, heard from its lawyers about the renewal terms, "
    "compared three nearby sites for rent, access, parking, staffing, flood risk, insurance, power supply "
    "and local taxes, asked finance for a fresh cash forecast, reviewed last year's repair bills, noted the "
    "landlord's offer of new loading docks, and {} the budget of {} euros for the coming year."
)


def names(query, versions, **options):
    return [hit.passage.version.document.name for hit in search(query, versions=versions, **options)]


def test_english_and_chinese_are_found_by_their_words():
    versions = read_documents(
        {"a.md": "Deliveries were delayed.", "b.md": "第三季度营业收入下降了。"} | OTHERS
    )

    assert names("Why the delay in delivery?", versions) == ["a.md"]
    assert names("收入为什么下降", versions) == ["b.md"]


@pytest.mark.parametrize("query", ["", " ", "the of", "zeppelin", "\0\ud800'%;--"])
def test_a_query_that_matches_nothing_gives_nothing(query):
    assert names(query, read_documents(OTHERS)) == []


def test_hits_are_in_order_capped_and_loaded_whole(django_assert_num_queries):
    versions = read_documents(OTHERS)

    hits = search("canteen menu 5", versions=versions, top=3)

    with django_assert_num_queries(0):
        assert hits[0].passage.version.document.name == "other-5.md"
    assert 1 >= hits[0].score > hits[1].score >= hits[2].score > 0
    assert len(hits) == 3
    assert search("canteen", versions=versions, top=0) == search("canteen", versions=[]) == []


def test_headings_and_document_names_are_context():
    versions = read_documents(
        {
            "a.md": "# Lyon\n\nSales rose by 4%.",
            "b.md": "# Porto\n\nSales rose by 9%.",
            "plants/Graz.md": "Sales rose by 2%.",
        }
    )

    assert names("Porto sales", versions)[0] == "b.md"
    assert names("Graz sales", versions)[0] == "plants/Graz.md"


def test_words_side_by_side_beat_the_same_words_apart():
    versions = read_documents({"a.md": "Flow charts show cash.", "b.md": "Charts show cash flow."})

    assert names("cash flow", versions) == ["b.md", "a.md"]


def test_other_versions_change_neither_hits_nor_scores():
    versions = read_documents({"a.md": "Cobalt prices fell.", "b.md": "Nickel and cobalt prices rose."})
    before = [hit.score for hit in search("nickel cobalt", versions=versions)]
    read_documents({"secret.md": "Nickel, nickel and more nickel."})

    # An unknown id makes this another set, which is merged afresh.
    assert [hit.score for hit in search("nickel cobalt", versions=[*versions, uuid.uuid4()])] == before


def test_another_tenant_finds_nothing_even_after_the_owner_searched(outsider):
    versions = read_documents({"a.md": "Cobalt prices fell."})
    assert names("cobalt", versions) == ["a.md"]

    with tenant_scope(outsider.tenant_id):
        assert names("cobalt", versions) == []


def test_a_version_is_found_from_when_it_is_read_until_it_is_deleted():
    versions = [upload("a.md", "Cobalt prices fell.").pk]
    assert names("cobalt", versions) == []

    read_version(versions[0])
    assert names("cobalt", versions) == ["a.md"]

    Document.objects.all().delete()
    assert names("cobalt", versions) == []


def test_ties_follow_names_whatever_the_order_of_upload():
    versions = read_documents({"c.md": "Cobalt 3.", "a.md": "Cobalt 1.", "b.md": "Cobalt 2."})

    assert names("cobalt", versions) == ["a.md", "b.md", "c.md"]


def test_copies_are_dropped_but_conflicting_drafts_are_kept():
    versions = read_documents(
        {
            "a.md": NOTICE.format("approved", 500),
            "b.md": NOTICE.format("approved", 500).replace("at length", "at great length"),
            "c.md": NOTICE.format("approved", 700),
            "d.md": NOTICE.format("did not approve", 500),
            "e.md": NOTICE.format("rejected", 500),
        }
    )

    assert sorted(names("warehouse lease", versions)) == ["a.md", "c.md", "d.md", "e.md"]


def test_one_document_does_not_take_every_place():
    long = "\n\n".join(f"# Week {week}\n\nCobalt stock was {week} tonnes." for week in range(10))
    versions = read_documents({"long.md": long, "note.md": "Cobalt stock is low. Cobalt is dear."} | OTHERS)

    assert "note.md" in names("cobalt stock", versions, top=3)


@pytest.mark.parametrize(
    ("query", "first", "second"),
    [
        ("Where is our valve maker based?", "Our valve maker is Norvik.", "# Norvik\n\nIt sits in Oslo."),
        ("Where is our valve maker based?", "Our valve maker is Norvik.", "Oslo is home to Norvik."),
        ("阀门供应商在哪里", "阀门供应商是北辰精工。", "# 北辰精工\n\n总部设于苏州。"),
    ],
)
def test_a_second_hop_follows_what_the_first_hit_names(query, first, second):
    versions = read_documents({"first.md": first, "second.md": second} | OTHERS)

    assert names(query, versions) == ["first.md", "second.md"]


def test_more_versions_than_a_query_has_parameters():
    versions = read_documents({"a.md": "Cobalt prices fell."})

    assert names("cobalt", [*(uuid.UUID(int=number) for number in range(10_000)), *versions]) == ["a.md"]
