"""What every index engine promises."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest import approx

from journeyman.graph.engines import open_indexes
from journeyman.graph.index import Entry, Match
from journeyman.outcomes import Unavailable

SERVER = os.environ.get("JOURNEYMAN_TEST_QDRANT_URL")
ANYONE = [["all"]]

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect")


@pytest.fixture(params=["edge", "qdrant-local", *(["qdrant-server"] if SERVER else [])])
def reopen(request, tmp_path, org):
    """Closes the engine, if it is open, and opens it again."""
    opened = []

    def reopen():
        if opened:
            opened.pop().close()
        if request.param == "qdrant-local":
            from qdrant_client import QdrantClient

            from journeyman.graph.qdrant_index import QdrantIndexes

            opened.append(QdrantIndexes(QdrantClient(path=str(tmp_path), force_disable_check_same_thread=True)))
        else:
            opened.append(open_indexes(str(tmp_path) if request.param == "edge" else SERVER))
        return opened[0]

    yield reopen
    reopen().drop(org, "mail")
    opened[0].close()


@pytest.fixture
def indexes(reopen):
    return reopen()


@pytest.fixture
def index(indexes, org):
    return indexes.open(org, "mail", 2)


def entry(item, passage=0, tags=("all",), terms=None, vector=(1, 0)):
    return Entry(item, passage, tags, {1: 1.0} if terms is None else terms, vector)


def items(index, within=ANYONE):
    return sorted(match.item for match in index.search({1: 1.0}, [1, 0], within, 100))


def test_a_new_index_is_empty(index):
    index.put([])
    index.remove(["absent"])
    index.tidy()
    assert (index.size(), items(index), index.frequencies([1], ANYONE)) == (0, [], (0, {1: 0}))


def test_the_best_by_keyword_and_by_meaning_each_come_once_with_both_scores(index):
    index.put(
        [
            entry("wordy", 3, terms={2**31 - 1: 2.0, 1: 3.0}, vector=[-3, 4]),
            entry("close", terms={1: 0.5, 9: 7.0}, vector=[5, 0]),
            entry("neither", terms={1: 1.0}, vector=[1, 1]),
        ]
    )
    assert sorted(index.search({1: 2.0, 2**31 - 1: 0.5}, [2, 0], ANYONE, 1)) == [
        Match("close", 0, approx(1), approx(1)),
        Match("wordy", 3, approx(7), approx(-0.6)),
    ]
    assert sorted(match.item for match in index.search({1: 1.0}, [1, 0], ANYONE, 9)) == ["close", "neither", "wordy"]


def test_a_missing_vector_or_term_scores_zero(index):
    index.put([entry("words", vector=None), entry("vector", terms={}), entry("nothing", terms={}, vector=None)])
    words, vector = Match("words", 0, 1, 0), Match("vector", 0, 0, approx(1))
    assert sorted(index.search({1: 1.0}, [1, 0], ANYONE, 5)) == [vector, words]
    assert index.search({1: 1.0}, None, ANYONE, 5) == [words]
    assert index.search({}, [1, 0], ANYONE, 5) == [vector]
    assert index.search({}, None, ANYONE, 5) == index.search({1: 1.0}, [1, 0], ANYONE, 0) == []


def test_an_index_with_no_dimensions_searches_by_keyword(indexes, org):
    index = indexes.open(org, "mail", 0)
    index.put([entry("a", vector=None)])
    assert index.search({1: 2.0}, None, ANYONE, 5) == [Match("a", 0, 2, 0)]


def test_an_entry_passes_only_with_a_tag_from_every_reader(index):
    index.put([entry("x", tags=["x"]), entry("y", tags=["y"]), entry("xy", tags=["x", "y"]), entry("none", tags=[])])
    for within, expected in [
        ([["x"]], ["x", "xy"]),
        ([["x", "y"]], ["x", "xy", "y"]),
        ([["x"], {"y", "z"}], ["xy"]),
        ([["x"], []], []),
        ([], []),
    ]:
        assert items(index, within) == expected
        assert index.frequencies([1], within) == (len(expected), {1: len(expected)})


def test_hidden_entries_neither_crowd_out_matches_nor_sway_scores_or_counts(index):
    index.put([entry("seen", terms={1: 0.5, 2: 1.0}, vector=[0, 1]), entry("other", terms={2: 1.0}, vector=None)])
    before = index.search({1: 1.0}, [1, 0], ANYONE, 1), index.frequencies([1, 2, 3], ANYONE)
    assert before == ([Match("seen", 0, 0.5, 0)], (2, {1: 1, 2: 2, 3: 0}))
    index.put([entry(f"hidden{n}", tags=["walled"], terms={1: 9.0, 3: 1.0}) for n in range(30)])
    assert (index.search({1: 1.0}, [1, 0], ANYONE, 1), index.frequencies([1, 2, 3], ANYONE)) == before


def test_counts_follow_each_change(index):
    index.put([entry("a")])
    counts = [index.frequencies([], ANYONE)[0]]
    index.put([entry("b")])
    counts += [index.frequencies([], ANYONE)[0]]
    index.remove(["a", "b"])
    assert [*counts, index.frequencies([], ANYONE)[0]] == [1, 2, 0]


def test_putting_an_item_again_replaces_all_that_it_had(index):
    index.put([entry("a", 0), entry("a", 1), entry("b")])
    index.put([entry("a", 0, tags=["new"], terms={2: 1.0}, vector=None)])
    assert (index.size(), items(index), items(index, [["new"]])) == (2, ["b"], [])
    assert index.frequencies([1, 2], [["new"]]) == (1, {1: 0, 2: 1})


def test_changes_outlast_tidying_and_reopening(reopen, index, org):
    index.put([entry("a", 0), entry("a", 1), entry("b"), entry("c")])
    index.remove({"a"})
    index.tidy()
    index = reopen().open(org, "mail", 2)
    assert items(index) == ["b", "c"]
    index.put([entry("a"), entry("b", tags=["walled"])])
    assert items(reopen().open(org, "mail", 2)) == ["a", "c"]


def test_each_org_and_name_has_an_index_of_its_own(indexes, index, org):
    index.put([entry("a")])
    assert indexes.open(org, "mail", 2) is index
    for other in [(org, "Mail"), (org.upper(), "mail"), (f"../{org}", "mail")]:
        assert indexes.open(*other, 2).size() == 0
        indexes.drop(*other)
    assert index.size() == 1


def test_other_dimensions_start_the_index_afresh(reopen, index, org):
    index.put([entry("a")])
    indexes = reopen()
    wider = indexes.open(org, "mail", 3)
    assert wider.size() == 0
    wider.put([entry("a", vector=[1, 2, 3])])
    assert indexes.open(org, "mail", 2).size() == 0


def test_a_dropped_index_is_unavailable_until_it_is_opened_empty(indexes, index, org):
    index.put([entry("a")])
    indexes.drop(org, "mail")
    indexes.drop(org, "never made")
    with pytest.raises(Unavailable):
        index.size()
    assert indexes.open(org, "mail", 2).size() == 0


def test_a_malformed_entry_is_a_value_error_and_changes_nothing(index):
    for malformed in [entry("b", vector=[1, 2, 3]), entry("b", terms={-1: 1.0})]:
        with pytest.raises(ValueError):
            index.put([entry("a"), malformed])
    assert index.size() == 0


def test_threads_may_share_an_index(index):
    def put_and_find(n):
        index.put([entry(f"item{n % 4}", passage=n)])
        return items(index).count(f"item{n % 4}")

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(put_and_find, range(16))) == {1}
    assert index.size() == 4
