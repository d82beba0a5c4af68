"""Random orgs, against a separate and plainly written model of the rules."""

import random
from collections import Counter

import pytest

from harness.office import Office, at, letter, text_of
from journeyman import clock
from journeyman.mailbox.conversations import ratings
from journeyman.mailbox.feedback import gaps
from journeyman.mailbox.jobs import jobs
from journeyman.mailbox.reading.parsing import parse
from journeyman.memory.verifying import setting
from journeyman.org import places
from journeyman.org.spaces import spaces
from journeyman.outcomes import Refused
from journeyman.oversight import terms
from journeyman.work.gate import telling

PEOPLE = [at(f"p{number}") for number in range(5)]
CLIENTS = ["north", "south"]
CONTACTS = {f"{name}@{client}.example": client for client in CLIENTS for name in ("ann", "ben")}
STRANGER, WORKER, GROUP, LEAD = "zed@elsewhere.example", at("wren"), at("crew"), at("mia")
ROUTES = ["Bcc", "X-Original-Sender", "forwarded", "quoted", "attached"]
"""How a contact takes part in a mail that is neither from nor to them."""


class World:
    """Knows nothing of the product's code."""

    def __init__(self, dice):
        self.client_of = {"team0": None, "team1": None, "own0": None, "own1": None}
        self.client_of |= {f"job{number}": dice.choice(CLIENTS) for number in range(3)}
        self.teams_of = {
            name: dice.sample(["team0", "team1"], dice.randint(0, 2)) for name in self.client_of if "team" not in name
        }
        self.members = {name: {each for each in PEOPLE if dice.random() < 0.7} for name in self.client_of}
        for name in ["team0", "job0", "own0", *(name for name in self.client_of if dice.random() < 0.8)]:
            self.members[name].add(WORKER)
        self.group = dice.sample(PEOPLE, 2)
        self.notes = [self._note(dice, number) for number in range(12)]

    def _note(self, dice, number):
        place = dice.choice(list(self.client_of))
        only = {*dice.sample(PEOPLE, 3), *dice.sample([WORKER, LEAD], 1)} | {LEAD} if dice.random() < 0.25 else None
        client = self.client_of[place]
        shared = None if only or dice.random() < 0.6 else client or dice.choice([*CLIENTS, "public"])
        contacts = dice.sample(sorted(CONTACTS), dice.choice([0, 0, 0, 1, 1, 2]))
        word = "".join(dice.choices("bcdfgkmnprtvz", k=9))
        return {
            "space": f"s{number}",
            "place": place,
            "only": only,
            "shared": shared,
            "contacts": contacts,
            "route": dice.choice(["To", "To", *ROUTES]),
            "word": word,
        }

    def assigned(self, who):
        return {client for place, client in self.client_of.items() if client and who in self.members[place]}

    def in_place(self, who, place):
        by_team = self.client_of[place] is None and any(who in self.members[t] for t in self.teams_of.get(place, []))
        return who in self.members[place] or by_team

    def clients(self, note):
        return {self.client_of[note["place"]], *(CONTACTS[each] for each in note["contacts"])} - {None}

    def sees(self, who, note):
        if who == GROUP:
            return all(self.sees(member, note) for member in self.group)
        clients, public = self.clients(note), note["shared"] == "public"
        if len(clients) > 1:
            return False
        if who == STRANGER:
            return public and not clients
        if who in CONTACTS:
            was_party = who in note["contacts"] and note["route"] == "To"
            return clients <= {CONTACTS[who]} and (public or was_party or note["shared"] == CONTACTS[who])
        listed = who in note["only"] if note["only"] else self.in_place(who, note["place"])
        return clients <= self.assigned(who) and (public or listed)


def code(note):
    return f"K{note['word'][::-1]}"


def as_mail(note):
    text, route, contacts = f"The {note['word']} is {code(note)}.", note["route"], note["contacts"]
    for each in contacts:
        text += {
            "forwarded": f"\n\n---------- Forwarded message ---------\nFrom: {each}\nSubject: Hello\n\nHello.",
            "quoted": f"\n\nOn 4 May 2026 at 10:02, A. Buyer <{each}> wrote:\n> Hello.",
        }.get(route, "")
    headers = {route: ", ".join(contacts)} if contacts and route[0].isupper() else {}
    message = letter("mia", "mia", text, Subject="Note", **headers)
    for each in contacts if route == "attached" else ():
        message.add_attachment(letter(each, "mia", "Hello."))
    return parse(message.as_bytes())


async def build(office, world):
    def entry(name):
        listed = {"name": name, "leads": [LEAD], "members": sorted(world.members[name] - {WORKER})}
        return listed | (
            {"client": world.client_of[name], "teams": world.teams_of[name]} if name in world.teams_of else {}
        )

    await office.apply(
        [{"email": each} for each in PEOPLE],
        groups=[{"email": GROUP, "members": world.group}],
        clients=[{"name": name, "domains": [f"{name}.example"], "leads": [LEAD]} for name in CLIENTS],
        teams=[entry(name) for name in world.client_of if name not in world.teams_of],
        projects=[entry(name) for name in world.teams_of],
    )
    await office.spawn("wren", *(name for name, members in world.members.items() if WORKER in members))
    for note in world.notes:
        await office.take_in(note["space"], note["place"], [as_mail(note)], only=note["only"] or ())
        if note["shared"]:
            await office.do(spaces.share, note["space"], note["shared"], shared=True, by="mia")


async def change_a_membership(office, world, dice, people, note):
    who = dice.choice([WORKER, *(each for each in people if each in PEOPLE), dice.choice(PEOPLE)])
    place = dice.choice([note["place"], dice.choice(list(world.members))])
    if who not in world.members[place]:
        await office.do(places.add_member, place, who, "member")
        world.members[place].add(who)
        return
    try:
        await office.do(places.remove_member, place, who)
        world.members[place].remove(who)
    except Refused as refusal:
        assert refusal.rule == "inherited"


@pytest.mark.parametrize("seed", range(6))
async def test_nothing_leaks_and_nothing_permitted_is_withheld(store, tmp_path, seed):
    dice, seen = random.Random(seed), Counter()
    world, office = World(dice), await Office(store, tmp_path).open()
    await build(office, world)
    for _ in range(40):
        note, asker = dice.choice(world.notes), dice.choice([*PEOPLE, *PEOPLE, *PEOPLE, *CONTACTS, STRANGER])
        if dice.random() < 0.5:  # or most questions would be about what is closed to the asker
            note = dice.choice(
                [each for each in world.notes if world.sees(asker, each) and world.sees(WORKER, each)] or [note]
            )
        others = [each for each in [*PEOPLE, GROUP, *CONTACTS, *[STRANGER] * (asker in PEOPLE)] if each != asker]
        copied = dice.sample(others, dice.choice([0, 0, 1, 2]))
        room = [asker] if asker == STRANGER else [asker, *copied]
        in_thread = {CONTACTS[each] for each in room if each in CONTACTS}
        fits_thread = len(in_thread | world.clients(note)) <= 1
        always = {who: world.sees(who, note) for who in [WORKER, *room]}

        async def perhaps_change(room=room, note=note, always=always):
            if dice.random() < 0.4:
                await change_a_membership(office, world, dice, room, note)
            always.update({who: could and world.sees(who, note) for who, could in always.items()})

        office.posted.clear()
        await office.mail(asker, "wren", f"What is the {note['word']}?", Subject="Query", Cc=", ".join(copied) or None)
        loop, bearer = await office.worker_loop("wren")
        if job := await office.gate.workers.claim_request(bearer, 0):
            drafts = await loop.draft(job)
            await perhaps_change()
            await loop.hand_in(job, drafts)
            await perhaps_change()
        await office.settle()

        for who in [*PEOPLE, GROUP, STRANGER, *CONTACTS]:
            for told in (each for each in world.notes if code(each) in office.told(who)):
                assert who in room and world.sees(who, told) and world.sees(WORKER, told), f"leak to {who}"
                assert len(in_thread | world.clients(told)) <= 1
        owed = (
            [] if not (fits_thread and always[WORKER] and always[asker]) else room if all(always.values()) else [asker]
        )
        assert [who for who in owed if code(note) not in office.told(who)] == []
        seen["told" if owed else "not told"] += 1

    for who in PEOPLE:
        hits = await office.search(who, " ".join(note["word"] for note in world.notes), limit=50)
        assert {hit.space_name for hit in hits.hits} == {note["space"] for note in world.notes if world.sees(who, note)}
    office.indexes.close()
    assert min(seen["told"], seen["not told"]) >= 2, "The seed must try both sides."


@pytest.mark.parametrize("seed", range(4))
async def test_words_that_name_a_client_reach_nobody_outside_it(store, tmp_path, seed):
    """They are taught and shared, asked and passed on, or given as an answer, at a worker in or outside the client."""
    dice, seen = random.Random(seed), Counter()
    world = World(dice)
    world.notes = []
    for name in [name for name, client in world.client_of.items() if client and dice.random() < 0.6]:
        world.members[name].discard(WORKER)
    office = await Office(store, tmp_path).open()
    await build(office, world)
    names = {name: client for name, client in world.client_of.items() if client} | {each: each for each in CLIENTS}

    async def say(sender, text, subject="Hello", answering=None):
        thread = {"In_Reply_To": answering["Message-ID"], "Subject": answering["Subject"]} if answering else {}
        return await office.exchange(sender, text, **{"Subject": subject} | thread)

    for _ in range(24):
        author, name = dice.choice(PEOPLE), dice.choice([*names, None, None])
        written = dice.choice([str, str.title, str.upper, "{}'s".format])(name or "nobody")
        mark, route = "".join(dice.choices("bcdfgkmnprtvz", k=9)), dice.choice(["taught", "asked", "answered"])
        subject, about = (written, "it") if route != "answered" and dice.random() < 0.4 else ("Hello", written)
        office.posted.clear()
        text = {"taught": f"Remember this: the {mark} of {about} is blue.", "asked": f"Why is {about} {mark}?"}
        [offer] = await say(author, text.get(route, f"Why is the {mark[::-1]} late?"), subject)
        sent = await say(author, "yes", answering=offer) if "Shall I" in text_of(offer) else []
        if route == "answered":
            [question] = [each for each in sent if each["To"] != author]
            author = question["To"]
            for thanks in await say(author, f"Because {about} is {mark}.", answering=question):
                if "Shall I share" in text_of(thanks):
                    await say(author, "yes", answering=thanks)
        await office.extract()
        for who in set(PEOPLE) - {author}:
            heard = mark in office.told(who) or any(mark in hit.text for hit in (await office.search(who, mark)).hits)
            assert not heard or name is None or names[name] in world.assigned(who), f"{route}: leak to {who}"
            seen[bool(name), heard] += 1
    office.indexes.close()
    assert seen[False, True] and seen[True, False], "The seed must try both sides."


@pytest.mark.parametrize("seed", range(3))
async def test_complaints_gaps_and_corrections_reach_nobody_outside_the_walls(store, tmp_path, seed):
    """A note is asked for, complained of and corrected, and memberships change before each message leaves."""
    dice, seen = random.Random(seed), Counter()
    world, office = World(dice), await Office(store, tmp_path).open()
    await build(office, world)
    master = dice.choice(PEOPLE)
    await office.do(terms.amend, "wren", terms.Change(master=master))
    for note in [each for each in world.notes if world.sees(WORKER, each) and not each["contacts"]][:3]:
        question, mark = f"What is the {note['word']}?", f"V{note['word'].upper()}"
        verified = note | {"only": None, "shared": None}
        askers = dice.sample(PEOPLE, 3)
        replies = [each for asker in askers for each in await office.exchange(asker, question, Subject="Query")]
        for reply in (each for each in replies if code(note) in text_of(each)):
            await office.do(ratings.rate, reply["Message-ID"], False, "It is old.", by=reply["To"])
        await change_a_membership(office, world, dice, [master], note)
        office.posted.clear()
        await office.settle()
        assert code(note) not in office.told(master) or world.sees(master, note), "leak in a complaint"
        found = await office.do(gaps.listing, by=master)
        assert master in askers or question not in found.model_dump_json(), "leak in a gap"

        new = setting.NewAnswer(question=question, text=f"It is {mark}.", place=note["place"])
        answer = await office.do(setting.give, new, by=LEAD)
        await office.gate.people.compare(office.session(LEAD).bearer, answer.id)
        could = {who: world.sees(who, verified) and world.sees(WORKER, verified) for who in PEOPLE}
        await office.do(telling.tell, answer.id, by=LEAD)
        await change_a_membership(office, world, dice, askers, note)
        await office.settle()
        for who in PEOPLE:
            may = world.sees(who, verified) and world.sees(WORKER, verified)
            was_wrong = any(each["To"] == who and code(note) in text_of(each) for each in replies)
            told = mark in office.told(who)
            assert not told or (may and who in askers), f"leak to {who}"
            assert told or not (may and could[who] and was_wrong), f"withheld from {who}"
            assert (mark in (await office.ask(who, question)).text) == world.sees(who, verified)
            seen[told] += 1
    office.indexes.close()
    assert seen[True] and seen[False], "The seed must try both sides."


ERRANDS = {
    "action": "Track these:\n- {to}: paint the {words} by tomorrow",
    "handed on": "Track these:\n- me: paint the {words} by tomorrow",
    "reminder": "Remind {to} tomorrow to paint the {words}",
    "message": "Pass this on to {to}: the {words} is painted.",
    "question": "Ask {to} whether the {words} is painted.",
    "invitation": 'Send {to} a calendar invitation for tomorrow at 10:00 called "The {words}"',
}


@pytest.mark.parametrize("seed", range(2))
async def test_an_errand_reaches_its_recipient_and_nobody_outside_the_wall(store, tmp_path, seed):
    """Memberships change between the request, the draft and the send, and before each later reminder or chase."""
    dice, seen = random.Random(seed), Counter()
    world = World(dice)
    world.notes = []
    office = await Office(store, tmp_path).open()
    await build(office, world)
    clients, marks, day = {name: client for name, client in world.client_of.items() if client}, {}, 0

    def inside(client, *people):
        return all(client is None or client in world.assigned(each) for each in people)

    async def send():
        office.posted.clear()
        await office.settle()
        for mark, (client, asker, recipient) in marks.items():
            for who in (each for each in {*PEOPLE, LEAD} - {asker} if mark in office.told(each).lower()):
                assert who == recipient and inside(client, who, WORKER), f"leak to {who}"
                heard.add(mark)

    heard = set()
    for kind in dice.sample([*ERRANDS] * 3, 3 * len(ERRANDS)):
        (asker, recipient), name = dice.sample(PEOPLE, 2), dice.choice([*clients, None])
        mark, client = "".join(dice.choices("bcdfgkmnprtvz", k=9)), clients.get(name)
        marks[mark], is_owed = (client, asker, recipient), inside(client, asker, recipient, WORKER)
        await office.mail(asker, "wren", ERRANDS[kind].format(to=recipient, words=f"{name or 'big'} {mark}"))
        if kind == "handed on":
            await office.work()
            await office.mail(asker, "wren", f"Reassign the {mark} action to {recipient}.")
        for step in ("drafted", "due"):
            await office.work()
            if name and dice.random() < 0.3:
                await change_a_membership(office, world, dice, [asker, recipient], {"place": name})
                is_owed = False
            await send()
            if step == "drafted":
                clock.set_ahead(day := day + 2)
                await office.catalog.write(jobs.run_due)
        assert mark in heard or not is_owed, f"{kind} was withheld"
        seen[bool(client), mark in heard] += 1
    office.indexes.close()
    clock.set_ahead(0)
    assert seen[True, True] and seen[True, False], "The seed must try both sides."
