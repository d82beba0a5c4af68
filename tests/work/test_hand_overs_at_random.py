"""Hand-overs and role schedules in random orgs, against the plain model of the walls."""

import random
from collections import Counter

import pytest

from harness.office import Office, at, text_of
from journeyman import clock
from journeyman.graph.records.hand_overs import HandOver
from journeyman.mailbox.hand_overs import tending
from journeyman.ops.client import role_files
from journeyman.outcomes import Refused
from journeyman.oversight import own_roles, terms
from tests.work.test_walls_at_random import CONTACTS, GROUP, LEAD, PEOPLE, STRANGER, World, build, change_a_membership


@pytest.mark.parametrize("seed", range(3))
async def test_a_thread_reaches_a_person_and_nobody_outside_its_client(store, tmp_path, seed):
    dice, seen = random.Random(seed), Counter()
    world = World(dice)
    world.notes = []
    office = await Office(store, tmp_path).open()
    await build(office, world)
    first, second = dice.choice([GROUP, *PEOPLE]), dice.choice(PEOPLE)
    role = f"""name: desk
purpose: Answer
calls: [{{when: urgent, who: {first}}}, {{when: late, who: {second}}}]
schedules: [{{send: handed_over, to: {GROUP}, every: day}}]"""
    await office.do(own_roles.save, role_files.parse(role))
    await office.do(terms.amend, "wren", terms.Change(role="desk"))
    clients = {}

    def check():
        """Nothing changes between a round of sending and this."""
        for who, message in office.posted:
            for mark, (sender, client) in clients.items():
                if mark in text_of(message):
                    inside = who == LEAD or (who in (*PEOPLE, at("lee")) and client in {None, *world.assigned(who)})
                    assert who == sender or inside, f"leak to {who}"
                    seen["told", mark] += who != sender
            seen["kept back"] += "You may not read it" in text_of(message)
        office.posted.clear()

    try:
        for day in range(1, 13):
            sender, mark = dice.choice([*CONTACTS, STRANGER]), "".join(dice.choices("bcdfgkmnprtvz", k=9))
            clients[mark] = sender, CONTACTS.get(sender)
            await office.mail(sender, "wren", f"This is urgent! Our code is {mark}.", Subject=mark)
            await office.work()
            places = [name for name, client in world.client_of.items() if client]
            await change_a_membership(office, world, dice, [first, second], {"place": dice.choice(places)})
            [*_, newest] = await office.records(HandOver, order="made")
            try:
                await office.do(
                    tending.tend, newest.id, tending.Tending(act="pass-on", to=dice.choice(PEOPLE)), by="mia"
                )
            except Refused as refusal:
                assert refusal.rule == "client-wall"
            await change_a_membership(office, world, dice, PEOPLE, {"place": dice.choice(places)})
            await office.settle()
            assert "has been passed to" in office.told(sender)
            assert any(newest.code in message["Subject"] for _, message in office.posted)
            check()
            await office.on_day(day)
            check()
            for who in PEOPLE:
                for row in await office.do(tending.listing, by=who):
                    assert row.subject is None or clients[row.subject][1] in {None, *world.assigned(who)}
    finally:
        clock.set_ahead(0)
        office.indexes.close()
    assert sum(bool(seen["told", mark]) for mark in clients) > 6 and seen["kept back"], "The seed must try both sides."
