"""Where an app's notes go, and who then sees them."""

import pytest

from harness.office import DOCK, at, plain, refused
from journeyman import clock
from journeyman.graph.records.memory import Source
from journeyman.graph.records.sessions import Memo
from journeyman.memory.erasure import erasing
from journeyman.memory.knowledge import cards, organizational
from journeyman.memory.sessions import app_rules, linking, pool
from journeyman.memory.sessions.splitting import split
from journeyman.org import places
from journeyman.org.spaces import signs
from journeyman.org.workers import bots
from journeyman.outcomes import Unavailable
from tests.memory.sessions.conftest import SHOP, App
from tests.memory.sessions.test_folders import HARBOUR

PORT = "The staging database listens on port 54917."
KIOSK = {"path": "/w/kiosk", "remote": "git.acme.example/acme/kiosk", "first_commit": "c" * 40}


async def test_a_note_reaches_a_colleague_a_card_and_a_worker_and_a_preference_reaches_none(firm, bo, cy):
    await bo.link("Ops")
    note, preference = await bo.remember(f"{PORT} I prefer the staging database in dark mode.")
    assert (note["lane"], preference["lane"]) == ("space", "personal")
    assert (await cy.open(path="/opt/shop"))["place"] == [PORT]
    assert await cy.recall("staging database dark mode") == PORT
    await firm.extract()
    await firm.memory.do_upkeep()
    assert "54917" in str(await firm.do(cards.read, "Ops", "card", by="cy"))
    assert "dark" not in str(await firm.do(cards.read, at("bo"), "card", by="cy"))
    for asker in ("cy", "bo"):
        [reply] = await firm.exchange(asker, "Which port does the staging database listen on?")
        assert "54917" in plain(reply)
        assert "I prefer" not in plain((await firm.exchange(asker, "Who prefers dark mode?"))[0])
    assert (await bo.start())["person"] == [preference["text"]]


@pytest.mark.parametrize(
    ("note", "pieces"),
    [
        ("Builds use make. That is slow. Tests use pytest.", ["Builds use make. That is slow.", "Tests use pytest."]),
        ("# Notes\n- One is odd\n- Two is even,\n  and prime", ["One is odd", "Two is even,\n  and prime"]),
        (
            "To deploy:\n1. Build it.\n2. Push it.\n\nLogs rotate.",
            ["To deploy:\n1. Build it.\n2. Push it.", "Logs rotate."],
        ),
        ("Run this:\n```\nmake.\n\nmake test\n```", ["Run this:\n```\nmake.\n\nmake test\n```"]),
        ("The API is on port 80, and I prefer tabs.", ["The API is on port 80.", "me: I prefer tabs."]),
        ("When the build is slow, I prefer to wait.", ["me: When the build is slow, I prefer to wait."]),
        ("I hate YAML. It gives me migraines.", ["me: I hate YAML. It gives me migraines."]),
        ("## Preferences\n- Tabs\n## Build\n- Uses make", ["me: Tabs", "Uses make"]),
        ("Bo likes short replies.", ["me: Bo likes short replies."]),
        ("The user is colour-blind.", ["me: The user is colour-blind."]),
        ("My daughter is ill.", ["me: My daughter is ill."]),
        ("I'm on leave in May.", ["me: I'm on leave in May."]),
        ("I fixed the retry loop.", ["I fixed the retry loop."]),
        ("My fix adds a lock.", ["My fix adds a lock."]),
        ("## Preferences\n### Editor\n- Tabs\n## Build\n- Uses make", ["me: Tabs", "Uses make"]),
        ("Bo has a cold. She is back soon.", ["me: Bo has a cold. She is back soon."]),
        (f"I prefer {'very ' * 150}short answers.", [f"me: I prefer {'very ' * 150}short answers."]),
        ("---", []),
    ],
)
def test_a_note_is_cut_into_single_items(note, pieces):
    assert ["me: " * piece.personal + piece.text for piece in split(note, "Bo Tester")] == pieces


@pytest.mark.parametrize(
    "note",
    [
        "I'm going through a divorce, so keep meetings short.",
        "I’m interviewing at another company.",
        "I was diagnosed with ADHD last year.",
        "I'll be away next week.",
        "I don't know Rust well.",
        "I usually review in the morning.",
        "Keep answers short for me.",
        "The user asked me not to use emojis.",
        "User got frustrated with long explanations.",
        "Bo said he prefers tabs.",
        "Bo Tester will be at the hospital on Friday.",
    ],
)
def test_what_is_about_the_person_is_theirs(note):
    assert [piece.personal for piece in split(note, "Bo Tester")] == [True]


@pytest.mark.parametrize(
    "note",
    [
        "I've just upgraded the driver.",
        "I couldn't reproduce the crash.",
        "I have a fix for the flaky test.",
        "User is redirected to /login when the session expires.",
        "The user's session expires after 30 minutes.",
        "A user never sees another tenant's rows.",
        "When the user wants a refund, the API calls the bank.",
        "The user likely hit the rate limit.",
        "Personally identifiable information is masked in logs.",
        "Preferences are stored in the settings table.",
        "# Personal access tokens\n- They expire after 90 days.",
        "Phase I ends when disk I/O is fast.",
    ],
)
def test_a_note_on_the_work_is_not_personal(note):
    assert [piece.personal for piece in split(note, "Bo Tester")] == [False]


async def test_posting_twice_is_harmless_and_an_item_is_stored_once_for_all_its_spaces(firm, bo, cy):
    await firm.apply(["eve"], teams=[{"name": "Kiosks", "members": [at("bo"), at("eve")]}])
    shop, kiosk = await bo.link("Ops"), await bo.link("Kiosks", KIOSK)
    notes = [{"text": PORT, "stretch": [shop]}, {"text": PORT.lower(), "stretch": [KIOSK]}]
    first, again = await bo.call("checkpoint", notes=notes), await bo.call("checkpoint", notes=notes)
    assert [each["id"] for each in first["items"][0]["spaces"]] == [shop, kiosk]
    assert first["items"] == again["items"]
    assert first["memory"] == [PORT]
    assert len(await firm.records(Memo)) == 1
    for reader in ("cy", "eve"):
        assert len((await firm.search(reader, "staging database")).hits) == 1


async def test_a_tag_beats_a_mention_which_beats_likeness(firm, bo):
    shop, kiosk = await bo.link("Ops"), await bo.link("Ops", KIOSK)
    await firm.do(linking.sign, kiosk, signs.SignView(kind="jira", value="KSK"), known=True)
    await bo.start()
    notes = [
        {"text": "The kiosk repo needs Node.", "stretch": [shop]},
        {"text": "KSK-12 is blocked by the printer."},
        {"text": "The kiosk repo builds with make."},
        {"text": "The release train is often late."},
        {"text": "A shop sells a kiosk."},
        {"text": "Standups for Ops start at nine."},
    ]
    items = (await bo.call("checkpoint", notes=notes))["items"]
    assert [each["spaces"][0]["name"] for each in items] == [
        "shop",
        "kiosk",
        "kiosk",
        "Work pool",
        "Work pool",
        "Ops notes",
    ]
    assert items[3]["suggestion"]["id"] == "sp_ops"
    assert "often late" not in str(await firm.search("cy", "release train often late"))


async def test_an_untagged_note_of_a_run_that_roamed_waits(bo):
    await bo.link("Ops")
    await bo.link("Ops", KIOSK)
    await bo.move(SHOP)
    assert (await bo.call("checkpoint", notes=[{"text": PORT}]))["items"][0]["lane"] == "pool"


async def test_once_a_run_has_read_a_clients_material_its_other_notes_wait(firm, di, cy):
    shop = await di.link("Ops")
    assert await di.recall(DOCK) == ""
    assert "NORTH1" in await di.recall(f"Northwind: {DOCK}")
    [item] = await di.remember("The dock opens with NORTH1.")
    assert (item["lane"], item["suggestion"]["id"]) == ("pool", shop)
    assert "CONTO2" not in await di.recall(f"Contoso: {DOCK}")
    assert (await di.call("recall", query=DOCK, client="Contoso"))["rule"] == "client-wall"
    contosos = (await firm.search("cy", DOCK)).hits[0].id
    assert (await di.call("open_item", id=contosos))["rule"] == "client-wall"
    await di.start(space="Summit")
    assert "NORTH1" not in await di.recall("dock opens")
    assert [each.client for each in await firm.do(pool.listing, False, by="di")] == ["Northwind"]
    await firm.do(pool.place, item["id"], pool.Placing(space=shop), by="di")
    await firm.extract()
    await cy.start()
    assert "NORTH1" in await cy.recall("dock opens")


async def test_an_item_never_belongs_to_two_clients(firm, di):
    await di.start()
    both = {"text": "Cranes are serviced in May.", "stretch": ["sp_harbour", "sp_summit"]}
    assert (await di.call("checkpoint", notes=[both]))["items"][0]["lane"] == "pool"
    for space in ("sp_harbour", "sp_summit"):
        await di.start(space=space)
        assert [each["id"] for each in (await di.remember("Gates close at six."))[0]["spaces"]] == [space]


async def test_a_note_that_names_a_client_stays_out_of_an_internal_space(bo):
    await bo.link("Ops")
    assert (await bo.remember("Northwind pays late."))[0]["lane"] == "pool"


async def test_moving_to_another_clients_repository_gives_none_of_its_memory(di):
    await di.link("Harbour", HARBOUR)
    await di.remember("Cranes lift forty tons.")
    await di.start(space="sp_summit")
    brief = await di.move(HARBOUR)
    assert brief["place"] == []
    assert "Contoso" in brief["where"]
    assert (await di.remember("Cranes are red."))[0]["lane"] == "pool"


async def test_a_plain_preference_leaves_a_clients_run_and_one_with_particulars_does_not(di):
    await di.start(space="sp_harbour")
    await di.remember("I prefer tabs. I always type NORTH1 first.")
    assert (await di.start(space="sp_summit"))["person"] == ["I prefer tabs."]


async def test_a_viewers_note_waits_until_they_may_write(firm, bo, cy):
    await bo.link("Ops")
    await firm.do(places.add_member, "Ops", at("cy"), "viewer")
    await cy.open()
    assert (await cy.remember(PORT))[0]["lane"] == "pool"
    await firm.do(places.add_member, "Ops", at("cy"), "member")
    assert (await cy.open())["place"] == [PORT]


async def test_only_its_person_sees_and_sorts_a_pool_and_hears_of_it_weekly(firm, front, bo):
    await bo.start()
    [item] = await bo.remember(PORT)
    assert await firm.do(pool.listing, False) == []
    with refused("unknown-item"):
        await firm.do(pool.place, item["id"], pool.Placing(space="Ops"))
    assert await front.rule(bo.token, "PUT", f"/pool/{item['id']}", {"space": "Ops"}) == "in-person"
    for day, count in ((6, 0), (8, 1), (9, 1), (16, 2)):
        clock.set_ahead(day)
        await firm.catalog.write(pool.send_digests)
        await firm.send()
        assert sum("work pool" in message["Subject"] for _, message in firm.posted) == count
    assert "54917" not in firm.told("bo")


async def test_a_fact_needs_evidence_and_is_seen_only_with_it(firm, bo, cy):
    await bo.link("Ops")
    for evidence in ([], ["trust me"]):
        assert (await bo.call("record_fact", text=PORT, evidence=evidence))["rule"] == "needs-evidence"
    assert (await bo.call("record_fact", text=PORT, evidence=["src_0"]))["rule"] == "unknown-item"
    await bo.call("record_fact", text=PORT, evidence=["config/staging.toml:4"])
    await firm.note("aside", "Ops", "Salaries rise by four percent.", only=["bo"])
    private = (await firm.search("bo", "salaries")).hits[0].id
    await bo.call("record_fact", text="The budget grows with salaries.", evidence=[private])
    assert (await cy.open())["place"] == [f"{PORT} (Evidence: config/staging.toml:4)"]
    assert await cy.recall("budget salaries") == ""
    assert "budget" in await bo.recall("budget")
    await firm.do(erasing.delete_source, private)
    assert len(await firm.records(Memo)) == 1


async def test_each_change_to_a_work_item_is_a_version_and_a_stale_one_is_refused(bo, cy):
    await bo.link("Ops")
    steps = [{"text": "Tag it"}, {"text": "Announce it"}]
    id = (await bo.call("work_create", kind="checklist", title="Ship the till", steps=steps))["item"]["id"]
    await cy.open()
    change = {"id": id, "version": 1, "steps": [steps[0] | {"done": True}, steps[1]]}
    assert [(await cy.call("work_edit", **change))["now"]["version"] for _ in range(2)] == [2, 2]
    stale = await bo.call("work_edit", id=id, version=1, state="dropped")
    assert (stale["rule"], "Cy Tester" in stale["message"]) == ("stale-edit", True)
    assert "[x] Tag it" in await bo.recall("ship the till")
    await bo.call("work_edit", id=id, version=2, state="done")
    versions = (await cy.call("open_item", id=id))["versions"]
    assert [each["run"] for each in versions] == [bo.session, cy.session, bo.session]
    assert (await cy.call("work_list"))["outcome"] == "empty"
    assert len((await cy.call("work_list", ended=True))["items"]) == 1


async def test_a_clients_run_changes_no_work_item_elsewhere(di):
    await di.link("Ops")
    id = (await di.call("work_create", kind="task", title="Oil the door"))["item"]["id"]
    await di.recall(DOCK, client="Northwind")
    assert (await di.call("work_edit", id=id, version=1, details="NORTH1"))["rule"] == "client-wall"


async def test_three_peoples_confirmations_propose_an_item_and_ten_workers_do_not(firm, front, bo, app_of):
    await firm.apply(["eve"], teams=[{"name": "Ops", "members": [at("eve")]}])
    await bo.link("Ops")
    [item] = await bo.remember(PORT)
    assert (await bo.call("confirm", id=item["id"]))["outcome"] == "unavailable"
    await firm.extract()
    [record] = await firm.do(organizational.listing, "Ops", "collective", "memory", 9, by="di")
    for number in range(10):
        await firm.spawn(f"helper{number}", "Ops")
        token = (await firm.worker_loop(f"helper{number}"))[1].token
        assert (await App(front, token).post("tools/list", {})).status_code == 403
        assert await front.rule(token, "POST", f"/records/{record.id}/confirm") == "no-authority"
    counts = []
    for person in ("bo", "cy", "cy", "di", "eve"):
        assert await firm.do(organizational.listing, "Ops", "proposed", None, 9, by="di") == []
        app = await app_of(person)
        await app.open()
        counts.append((await app.call("confirm", id=item["id"]))["confirmations"])
    assert counts == [0, 1, 1, 2, 3]
    assert [each.id for each in await firm.do(organizational.listing, "Ops", "proposed", None, 9, by="di")] == [
        record.id
    ]


async def test_a_later_note_replaces_an_earlier_one(firm, bo):
    await bo.link("Ops")
    await bo.remember(PORT)
    await bo.remember("The staging database now listens on port 6001.")
    await firm.extract()
    assert (await bo.open())["place"] == ["The staging database now listens on port 6001."]


async def test_deleting_a_note_takes_its_copy_and_a_second_post_does_not_bring_it_back(firm, bo):
    await bo.link("Ops")
    gone, _ = await bo.remember(f"{PORT} Builds use make.")
    await firm.do(erasing.delete_source, gone["id"], by="bo")
    await bo.remember(f"{PORT} Builds use make.")
    kept = str(await firm.records(Source))
    assert "54917" not in kept
    assert "Builds use make." in kept


async def test_a_transcript_is_kept_only_where_the_org_says_so_and_without_secrets(firm, bo):
    await bo.start()
    transcript = "user: export DB_PASSWORD=hunter2222\nassistant: The zebra is done."
    assert not (await bo.call("checkpoint", transcript=transcript))["transcript_kept"]
    assert "zebra" not in str(await firm.records(Source))
    await firm.do(app_rules.change, app_rules.Rules(transcripts=True))
    assert (await bo.call("checkpoint", transcript=transcript, notes=[{"text": f"Use {bo.token}."}]))["transcript_kept"]
    kept = str(await firm.records(Source))
    assert "zebra" in kept
    assert "hunter2222" not in kept
    assert bo.token not in kept


async def test_the_three_answers_stay_apart(firm, bo, cy, monkeypatch):
    await bo.start()
    assert (await bo.call("recall", query="zeppelin"))["outcome"] == "empty"
    assert (await cy.call("recall", session=bo.session, query="train"))["outcome"] == "refused"
    assert (await App(bo.front, "jm.wrong").post("tools/list", {})).status_code == 401

    async def down(*_):
        raise Unavailable("The memory actor is not running just now.")

    with monkeypatch.context() as outage:
        outage.setattr(firm.memory, "search", down)
        outage.setattr(firm.memory, "index_now", down)
        assert (await bo.call("recall", query="train"))["outcome"] == "unavailable"
        await bo.remember(PORT)
    await firm.extract()
    assert await bo.recall("staging") == PORT


async def test_no_tool_names_an_org_or_a_person(bo):
    tools = (await bo.post("tools/list", {})).json()["result"]["tools"]
    assert {"session_start", "remember", "recall"} <= {tool["name"] for tool in tools}
    assert not {"org", "person", "email", "user"} & {
        name for tool in tools for name in tool["inputSchema"]["properties"]
    }


async def test_a_narrowed_agent_and_a_persons_bot_reach_no_further_than_they_may(firm, front, bo, app_of):
    await bo.start()
    await bo.remember("I prefer trains.")
    narrowed = await app_of("bo", places=["Harbour"])
    assert (await narrowed.start())["person"] == []
    assert await narrowed.recall("trains") == ""
    assert (await narrowed.start(space="sp_ops"))["rule"] == "unknown-space"
    bot = App(front, (await firm.do(bots.launch, bots.BotTask(task="Tidy"), by="cy")).token)
    assert (await bot.call("recall", session=bo.session, query="trains"))["rule"] == "unknown-session"
