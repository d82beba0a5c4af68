"""Three weeks at a support desk, through real mail and actors."""

import json
from datetime import timedelta

from harness.office import COL, NIA, at, plain, text_of
from harness.server import until
from journeyman import clock

BOOKING = "By when must collections be booked?"


def mail_to(server, name, words):
    return [each for each in server.person(name).mail() if words in text_of(each)]


def arrives(server, name, words):
    return until(lambda: mail_to(server, name, words))[-1]


def reply(server, name, message, text):
    return server.person(name).write(at("wren"), f"Re: {message['Subject']}", text, [], str(message["Message-ID"]))


def threads(server, name):
    return {each["subject"]: each for each in server.run("hand-over", "list", "--ended", by=name)["hand_overs"]}


def test_a_support_desk_across_a_restart_a_wall_and_a_pause(server):
    server.init("--trial").start()
    org = {
        "people": [{"email": at(name), "name": f"{name.title()} Tester"} for name in ("mia", "lee", "bo", "cy")],
        "clients": [{"name": name, "domains": [f"{name.lower()}.example"]} for name in ("Northwind", "Contoso")],
        "projects": [
            {"name": "Harbour", "client": "Northwind", "leads": [at("bo")], "members": [at("lee")]},
            {"name": "Summit", "client": "Contoso", "leads": [at("cy")]},
        ],
    }
    server.run("apply", server.write("org.json", json.dumps(org)))
    server.note("desk", "Harbour", "Collections must be booked before 14:00 on the day before.")
    server.run("space", "share", "desk", "--with", "Northwind", by="bo")
    role = server.invoke("role", "show", "support-desk").stdout.replace("name: support-desk", "name: front-desk")
    server.run("role", "set", server.write("role.yaml", role.replace("every: weekday", "every: day")))
    terms = ["--until", clock.now().date() + timedelta(days=365), "--spend-limit", 5, "--call-limit", 500]
    people = ["--email", at("wren"), "--master", at("mia"), "--backup", at("lee")]
    places = ["--place", "Harbour", "--place", "Summit", "--autonomy", "unattended"]
    server.run("worker", "spawn", "Wren", "--role", "front-desk", *people, *places, *terms)

    # The first week: an outage goes to Bo, and Contoso gets a person where Northwind would get an answer.
    server.person(NIA).write(at("wren"), "Scanners", "All our scanners are down and the lorries are waiting!")
    server.person(COL).write(at("wren"), "Booking", BOOKING)
    acknowledgement, notice = arrives(server, NIA, "passed to Bo Tester"), arrives(server, "bo", "lorries are waiting")
    arrives(server, COL, "passed to Cy Tester")
    reply(server, "bo", notice, "I'm on it.")
    arrives(server, "bo", "is yours. Say so")
    until(lambda: not server.run("status")["queues"]["messages_to_send"])

    # The second: the server was down when both fell due. Lee is the backup, and works for Northwind alone.
    server.crash()
    server.start("--days-ahead", 8)
    until(lambda: len(mail_to(server, "lee", "is late")) == 2)
    assert mail_to(server, "lee", "lorries are waiting") and not mail_to(server, "lee", BOOKING)
    assert set(threads(server, "lee")) == {"Scanners", None} and set(threads(server, "cy")) == {"Booking"}
    assert "late since" in plain(arrives(server, "cy", "These threads are with a person"))
    server.run("hand-over", "close", threads(server, "cy")["Booking"]["code"], by="cy")
    reply(server, NIA, acknowledgement, BOOKING)
    arrives(server, "bo", BOOKING)
    assert not mail_to(server, NIA, "14:00")
    reply(server, "bo", notice, "The scanners work again. It's all yours.")
    arrives(server, "bo", "is handed back")
    reply(server, NIA, acknowledgement, BOOKING)
    arrives(server, NIA, "before 14:00")

    # The third: Wren is paused, and a client who wants to leave still reaches Cy.
    server.run("worker", "pause", "Wren", by="mia")
    server.run("clock", "--days-ahead", 16)
    server.person(COL).write(at("wren"), "Notice", "We will end our contract in May.")
    arrives(server, "cy", "end our contract")
    assert not arrives(server, COL, "We have your message")["X-AI-Worker"]
    server.run("worker", "resume", "Wren", by="mia")
    assert {subject: each["state"] for subject, each in threads(server, "cy").items()} == {
        "Booking": "done",
        "Notice": "waiting",
    }
    assert len(mail_to(server, NIA, "has been passed to")) == 1 and not mail_to(server, COL, "14:00")
    for outside in ("mia", "cy"):
        assert not mail_to(server, outside, "scanners") and not mail_to(server, outside, NIA)
