"""What the Neo4j store promises about its graph and its outages."""

import socket
from contextlib import closing

import neo4j
import pytest
import trustme

from harness.services.neo4j import PASSWORD
from journeyman.graph.configured import store_for
from journeyman.graph.engine_rows import Order
from journeyman.graph.engines import open_store
from journeyman.graph.neo4j_rows import Neo4jRows
from journeyman.graph.neo4j_store import Neo4jStore
from journeyman.graph.row_transaction import comparisons_of
from journeyman.graph.store import Between, Link, Node
from journeyman.outcomes import Refused, Unavailable
from journeyman.settings import Settings
from tests.graph.kinds import KINDS, Depot, Parcel


@pytest.fixture
def location(neo4j_url):
    return neo4j_url


def test_kinds_are_labels_and_links_are_relationships(location, org, write):
    write(lambda tx: (tx.put_many([Parcel(id="p"), Depot(id="d")]), tx.link([Link("p", "KEPT_AT", "d", "top")])))
    with neo4j.GraphDatabase.driver(location, auth=("neo4j", PASSWORD), telemetry_disabled=True) as driver:
        query = "MATCH (p:Parcel {_org: $org})-[r:KEPT_AT]->(d:Depot) RETURN p.state, r.role, d.id"
        assert [record.values() for record in driver.execute_query(query, org=org).records] == [["waiting", "top", "d"]]


@pytest.mark.parametrize(("field", "value"), [("state", ""), ("weight", -(2**63)), ("id", "first")])
def test_the_first_record_that_has_a_value_is_found_without_reading_the_rest(location, org, write, field, value):
    blank = [Parcel(id=f"p{number}", state=None) for number in range(300)]
    write(lambda tx: tx.put_many([*blank, Parcel(**{"id": "first", "state": None, field: value})]))
    where, hits = comparisons_of(Parcel, {field: Between()}), []

    def hits_in(plan):
        return plan["dbHits"] + sum(map(hits_in, plan.get("children", [])))

    def profiled(query, values):
        result = driver.execute_query(f"PROFILE {query}", values)
        hits.append(hits_in(result.summary.profile))
        return [record.values() for record in result.records]

    with neo4j.GraphDatabase.driver(location, auth=("neo4j", PASSWORD), telemetry_disabled=True) as driver:
        found = Neo4jRows(profiled, org, writes=False).select("Parcel", where, Order("id"), 1)
    assert [id for id, _ in found] == ["first"] and hits[0] < 30


def test_an_opened_store_has_no_index_still_being_built(location):
    class Latecomer(Node):
        indexed = ("one", "two", "three")
        one: str
        two: str
        three: str

    with closing(Neo4jStore(location, [Latecomer], password=PASSWORD)) as store:
        store.declare([Latecomer])
        with neo4j.GraphDatabase.driver(location, auth=("neo4j", PASSWORD), telemetry_disabled=True) as driver:
            listed = driver.execute_query("SHOW INDEXES YIELD name, state WHERE name STARTS WITH 'Latecomer.'").records
    assert [index["state"] for index in listed] == ["ONLINE"] * 4


def test_a_writer_holds_up_only_its_own_org_and_not_for_ever(location, store, org, write):
    with closing(Neo4jStore(location, KINDS, timeout=0.2, password=PASSWORD)) as hasty:

        def while_locked(_):
            store.transact(f"other_{org}", lambda tx: tx.put(Depot(id="d")), write=True)
            with pytest.raises(Unavailable):
                hasty.transact(org, lambda tx: tx.put(Depot(id="d")), write=True)

        store.run(org, while_locked, "write")
        with pytest.raises(Unavailable, match="another writer"):  # in its own process, it never reaches the server
            hasty.run(org, lambda _: hasty.transact(org, lambda tx: None, write=True), "write")


def test_a_database_that_is_not_there_is_unavailable(location):
    with pytest.raises(Unavailable, match="absent"):
        open_store(location, KINDS, database="absent", password=PASSWORD)


def test_an_outage_is_raised_and_does_not_flood_the_log(caplog):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable):
            open_store(f"bolt://127.0.0.1:{unheard.getsockname()[1]}", KINDS)
    assert caplog.records == []


def test_a_password_in_the_address_is_refused_and_not_repeated():
    with pytest.raises(Refused) as refusal:
        open_store("bolt://neo4j:hunter2@127.0.0.1:0", KINDS)
    assert "hunter2" not in str(refusal.value)


def test_a_private_ca_is_trusted_only_when_given_and_each_fault_names_its_setting(neo4j_server, org):
    url, ca = neo4j_server.url.replace("bolt", "bolt+s"), neo4j_server.ca
    routed = url.replace("bolt", "neo4j")
    for each in (url, routed):
        with closing(Neo4jStore(each, KINDS, password=PASSWORD, ca=ca)) as store:
            assert store.transact(org, lambda tx, id=each: tx.put(Depot(id=id)), write=True).version == 1
    for changes, words in (
        ({"store_password": "hunter2"}, "refused the user or password.*store_password"),
        ({"store_password": None}, "refused the user or password"),
        ({"store_ca": ""}, "not trusted.*store_ca"),
        ({"store": routed, "store_ca": trustme.CA().cert_pem.bytes().decode()}, "not trusted.*store_ca"),
        ({"store": url.replace("127.0.0.1", "localhost")}, "not trusted.*mismatch"),
        ({"store_ca": "/etc/ca.pem"}, "not a path"),
        ({"store": neo4j_server.url}, "checks no certificate"),
    ):
        with pytest.raises(Refused, match=words) as refusal:
            store_for(Settings(**{"store": url, "store_password": PASSWORD, "store_ca": ca} | changes))
        assert "hunter2" not in str(refusal.value)


def test_a_crashed_server_is_unavailable_and_then_serves_the_same_handle_again(neo4j_server, org):
    def crash_midway(tx):
        tx.put(Depot(id="unfinished"))
        neo4j_server.stop()
        tx.count(Depot)

    with closing(open_store(neo4j_server.url, KINDS, password=PASSWORD)) as store:
        kept = store.transact(org, lambda tx: tx.put(Depot(id="kept")), write=True)
        try:
            with pytest.raises(Unavailable):
                store.transact(org, crash_midway, write=True)
            with pytest.raises(Unavailable):
                open_store(neo4j_server.url, KINDS, password=PASSWORD)
        finally:
            neo4j_server.stop()
            neo4j_server.start()
        assert store.transact(org, lambda tx: tx.find(Depot), write=False) == [kept]
