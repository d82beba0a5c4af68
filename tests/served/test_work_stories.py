"""Jobs through real mail and actors. The stories share one server, whose clock only moves forwards."""

import json

import pytest

from harness.office import NIA, at, plain, text_of
from harness.server import TRAIN, Server, until


@pytest.fixture(scope="module")
def acme(tmp_path_factory, models):
    server = Server(tmp_path_factory.mktemp("stories"), quiet_minutes=0).init("--trial")
    try:
        server.start().staff().spawn("wren")
        server.day = 0
        yield server
    finally:
        server.stop()


def days_pass(acme, days):
    acme.day += days
    acme.run("clock", "--days-ahead", acme.day)


def mail_to(acme, name, words):
    return [each for each in acme.person(name).mail() if words in plain(each)]


def reply_to(acme, name, text, answering=None, to="wren", cc=()):
    writer, thread = acme.person(name), answering and str(answering["Message-ID"])
    ref = writer.write(at(to), "Re: Work" if answering else "Work", text, [at(each) for each in cc], thread)
    return until(lambda: writer.replies_to(ref))[0]


def states(acme, name):
    return [job["state"] for job in acme.run("job", "list", "--ended", by=name)["jobs"]]


def test_a_reminder_across_a_restart(acme):
    assert "I'll remind you on" in plain(reply_to(acme, "lee", "Remind me in 3 days to renew the permit."))
    acme.crash()
    acme.day += 4
    acme.start("--days-ahead", acme.day)
    until(lambda: mail_to(acme, "lee", "you asked me to remind you: “to renew the permit”"))
    days_pass(acme, 1)
    assert states(acme, "lee") == ["done"] and len(mail_to(acme, "lee", "you asked me to remind you")) == 1


def test_a_chase_stops_when_the_reply_comes(acme):
    bo, text = acme.person("bo"), "Can you sign?\n\nWren, chase this if nobody has answered in 2 days."
    answered, ignored = [bo.write(at(name), "Contract", text, [at("wren")]) for name in ("cy", "lee")]
    until(lambda: bo.replies_to(answered) and bo.replies_to(ignored))
    acme.person("cy").write(at("bo"), "Re: Contract", "Signed.", [at("wren")], answered)
    until(lambda: "done" in states(acme, "bo"))
    days_pass(acme, 4)
    until(lambda: mail_to(acme, "lee", "is waiting for an answer"))
    assert states(acme, "bo") == ["done", "done"] and not mail_to(acme, "cy", "is waiting for an answer")


def test_a_question_is_passed_to_a_person_and_then_known(acme):
    question = "Who holds the spare key to the archive room?"
    offer = reply_to(acme, "bo", question)
    assert "Shall I ask Mia Tester?" in plain(offer)
    reply_to(acme, "bo", "Yes please", offer)
    [asked] = until(lambda: mail_to(acme, "mia", question))
    thanks = reply_to(acme, "mia", "Hi Wren,\n\nGreta at reception has it.\n\nMia", asked)
    until(lambda: mail_to(acme, "bo", "The answer: “Greta at reception has it.”"))
    until(lambda: not acme.run("status")["queues"]["sources_to_extract"])
    assert acme.run("ask", question, by="cy")["outcome"] == "empty"
    assert "shared with Build" in plain(reply_to(acme, "mia", "yes", thanks))
    until(lambda: not acme.run("status")["queues"]["sources_to_extract"])
    assert "Greta" in plain(reply_to(acme, "cy", question))


def test_a_client_reply_is_held_edited_and_sent(acme):
    client, project = {"name": "Northwind", "domains": ["northwind.example"]}, {"name": "Harbour", "leads": [at("mia")]}
    roster = {"clients": [client], "projects": [project | {"client": "Northwind"}]}
    acme.run("apply", acme.write("client.json", json.dumps(roster)))
    acme.note("desk", "Harbour", "Collections must be booked before 14:00 on the day before.")
    acme.run("space", "share", "desk", "--with", "Northwind", by="mia")
    acme.run("worker", "set", "wren", "--add-place", "Harbour")
    nia = acme.person(NIA)
    question = nia.write(at("wren"), "Booking", "By when must collections be booked?")
    [notice] = until(lambda: mail_to(acme, "mia", "waits for your approval"))
    [id] = [each["id"] for each in acme.run("approval", "list", by="mia")["approvals"]]
    assert f"/approvals/{id}" in text_of(notice) and "14:00" not in plain(notice) and not nia.mail()
    assert "before 14:00" in acme.invoke("approval", "show", id, "--as", at("mia")).output
    acme.run("approval", "approve", id, "--text", "By 14:00 the day before [1], but phone if it is urgent.", by="mia")
    [reply] = map(plain, until(lambda: nia.replies_to(question)))
    assert "phone if it is urgent" in reply and "Sources" in reply and "Mia Tester, edited this message" in reply
    assert acme.run("approval", "reject", id, by="mia", expect=3)["rule"] == "approval-settled"


def test_two_workers_do_not_answer_each_other_for_ever(acme):
    """A message from Pip's own address starts it, and from then on each reply is a question to the other."""
    acme.spawn("pip")
    acme.person("pip").write(at("wren"), "Train", TRAIN)

    def between():
        return [each for each in acme.run("mail", "inbox")["messages"] if each["sender"] in (at("pip"), at("wren"))]

    until(lambda: any(each["state"] == "ignored" for each in between()))
    assert 2 <= len(between()) <= 7 and {each["state"] for each in between()} == {"done", "ignored"}
    assert "already at work" in plain(reply_to(acme, "bo", f"Ask Pip: ask Wren {TRAIN}"))


def test_a_weekly_digest_whose_reader_loses_access(acme):
    assert "every Monday" in plain(reply_to(acme, "cy", "Send me the digest for Build every Monday"))
    acme.note(
        "week",
        "Build",
        "We decided to freeze the branch on Thursdays.",
        time=acme.run("clock", "--days-ahead", acme.day)["now"],
    )
    days_pass(acme, 8)
    until(lambda: mail_to(acme, "cy", "freeze the branch"))
    acme.run("member", "remove", "Build", at("cy"))
    acme.note(
        "next", "Build", "We decided to drop the nightly job.", time=acme.run("clock", "--days-ahead", acme.day)["now"]
    )
    days_pass(acme, 8)
    until(lambda: mail_to(acme, "cy", "I have stopped a weekly digest"))
    assert not mail_to(acme, "cy", "nightly") and states(acme, "cy") == ["failed"]
