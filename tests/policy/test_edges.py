"""Exact edges, and facts that no service puts together today. Each rule must still hold for them."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from journeyman.policy.answering import ECHOES, Arrival, no_endless_exchange
from journeyman.policy.autonomy import who_is_asked
from journeyman.policy.instructing import Use, needs_a_yes
from journeyman.policy.running import GRACE, RUNNING, Tenure
from journeyman.policy.seeing import Audience, Material, Reader, all_may_see
from journeyman.policy.sending import Send, opens_inside_the_wall
from journeyman.policy.spending import SPENDING, Budget
from journeyman.policy.tool_use import Outflow, Reach, only_its_places
from journeyman.policy.verdict import verdict

OPS, NOW = frozenset(["ops"]), datetime(2026, 3, 4, tzinfo=UTC)
BO = Reader("person", "bo", frozenset(["bo@acme.example"]), OPS)


@pytest.mark.parametrize(
    ("due", "rule"),
    [
        ({"master_left": NOW - GRACE}, "no-master"),
        ({"ends": NOW}, "end-date"),
        ({"review_due": NOW - GRACE}, "review-overdue"),
    ],
)
def test_a_worker_stops_on_the_second(due, rule):
    tenure = replace(Tenure(NOW, None, NOW + GRACE, NOW + GRACE), **due)
    assert verdict(RUNNING, tenure).rule == rule
    assert verdict(RUNNING, replace(tenure, now=NOW - timedelta(seconds=1))) is None


def test_the_last_cent_may_be_spent():
    budget = Budget(call_limit=9, spend_limit=10, calls=0, spent=7)
    assert (verdict(SPENDING, budget, 1, 3), verdict(SPENDING, budget, 1, 4).rule) == (None, "spend-limit")


def test_seeing_a_draft_is_not_enough_to_be_asked():
    assert who_is_asked("mia", "lee", leads={"di"}, may_see={"di", "bo"}, overdue=False) == ["di"]


def test_looking_needs_no_yes():
    assert not needs_a_yes(Use("anyone", acts=False, may_instruct=True, delegated=False, has_read=True))


def test_a_stranger_is_let_in_by_no_list():
    stranger = replace(BO, kind="stranger")
    for material in (Material(OPS), Material(parties=BO.addresses, in_conversation=True)):
        assert all_may_see([BO], material) and not all_may_see([stranger], material)


def test_a_question_about_the_past_admits_what_has_no_date():
    assert Audience((BO,), until=date(2026, 3, 4)).admits(Material(OPS))


@pytest.mark.parametrize(
    "closed",
    [
        None,
        Material(OPS, personal_to="bo"),
        Material(OPS, in_conversation=True),
        Material(OPS, clients=frozenset(["northwind"])),
    ],
)
def test_a_link_to_a_tools_place_opens_nothing_that_is_closed(closed):
    flow = Outflow(Reach(OPS, None, False), frozenset(), [Material(OPS)], frozenset(), False)
    assert only_its_places(flow) is None
    assert only_its_places(replace(flow, materials=[closed])).rule == "tool-places"


@pytest.mark.parametrize(("named", "allowed"), [([], True), (["northwind"], True), (["northwind", "contoso"], False)])
def test_a_tool_gets_words_that_name_only_its_own_client(named, allowed):
    flow = Outflow(Reach(OPS, "northwind", False), frozenset(named), [], frozenset(), False)
    assert (only_its_places(flow) is None) == allowed


def test_the_last_echo_is_answered_and_the_next_is_not():
    arrival = Arrival("person", False, False, True, False, False, True, True, echoes=ECHOES)
    assert no_endless_exchange(arrival) is None
    assert no_endless_exchange(replace(arrival, echoes=ECHOES + 1)).rule == "own-words"


def test_a_clients_thread_is_opened_only_if_every_recipient_is_assigned():
    assigned = replace(BO, clients=frozenset(["northwind"]))
    send = Send(BO, "active", (assigned, BO), (), frozenset(), "northwind", opens_thread=True)
    assert opens_inside_the_wall(send).rule == "everyone-may-see"
    for change in ({"recipients": (assigned,)}, {"bound_to": None}, {"opens_thread": False}):
        assert opens_inside_the_wall(replace(send, **change)) is None
