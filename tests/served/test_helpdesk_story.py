"""Some weeks of a helpdesk and its master, through real mail and actors."""

import json

from harness.office import at, plain, text_of
from harness.server import until

MILEAGE, PARKING = "What is the mileage rate?", "Where can visitors park?"


def test_a_helpdesk_gets_a_gap_filled_an_answer_corrected_and_a_review(server):
    def ask(name, text, answering=None):
        writer, thread = server.person(name), answering and str(answering["Message-ID"])
        ref = writer.write(at("wren"), "Re: Help" if answering else "Help", text, [], thread)
        return until(lambda: writer.replies_to(ref))[0]

    def mail_to(name, words):
        return [each for each in server.person(name).mail() if words in text_of(each)]

    server.init("--trial").start().staff()
    harbour = {"name": "Harbour", "client": "Northwind", "leads": [at("lee")], "members": [at("bo")]}
    roster = {"clients": [{"name": "Northwind", "domains": ["northwind.example"]}], "projects": [harbour]}
    server.run("apply", server.write("client.json", json.dumps(roster)))
    server.note("handbook", "Build", "The mileage rate is 40p a mile.")
    server.spawn("wren", "--role", "helpdesk", "--place", "Harbour")

    # The first week: a wrong answer, a gap, and a question behind a wall that the master is outside of.
    wrong = ask("bo", MILEAGE)
    assert "40p" in plain(wrong) and "40p" in plain(ask("cy", "How much is the mileage rate?"))
    ask("bo", "yes", ask("bo", PARKING))
    ask("cy", "Where do visitors park?")
    ask("bo", "yes", ask("bo", "Who insures Northwind's forklifts?"))
    gaps = server.run("gap", "list", by="mia")
    assert [(each["question"], each["count"]) for each in gaps["gaps"]] == [(PARKING, 2)] and gaps["private"] == [1]
    ask("bo", "yes", ask("bo", "That's wrong.", wrong))
    [complaint] = until(lambda: mail_to("mia", "was called wrong"))

    # The second: the server was down over Monday.
    server.crash()
    server.start("--days-ahead", 8)
    [weekly] = until(lambda: mail_to("mia", "What Wren could not answer"))
    assert PARKING in plain(weekly) and "forklifts" not in plain(weekly)
    offer = ask("mia", "yes", ask("mia", "It has been 45p a mile since April.", complaint))
    ask("mia", "yes", offer)
    assert all(until(lambda name=name: mail_to(name, "45p")) for name in ("bo", "cy"))
    assert "45p" in server.run("ask", "How much do we pay per mile?", by="cy")["text"]

    # The third: the gap is answered during a pause, and its askers hear once that is over.
    server.run("clock", "--days-ahead", 16)
    server.run("worker", "pause", "wren", by="mia")
    answer = server.run(
        "gap", "answer", gaps["gaps"][0]["id"], "--text", "Behind building C.", "--place", "Build", by="mia"
    )
    assert server.run("answer", "tell", answer["id"], by="mia")["told"] == 2
    until(lambda: len(server.run("mail", "outbox", "--state", "parked")["messages"]) == 2)
    assert not mail_to("cy", "building C")
    server.run("worker", "resume", "wren", by="mia")
    until(lambda: mail_to("cy", "building C"))
    tried = server.run("worker", "try", "wren", "Where should a visitor park?", by="mia")
    assert "building C" in tried["text"] and tried["trace"][0]["kind"] == "search"
    assert [each["result"] for each in server.run("worker", "test", "wren", by="mia")["tests"]] == ["passed"] * 2

    # The twelfth: its review.
    server.run("clock", "--days-ahead", 80)
    assert "Complaints: 1" in plain(until(lambda: mail_to("mia", "review is due"))[0])
    pack = server.run("review", "show", "wren", by="mia")
    assert sum(pack["outcomes"].values()) == pack["requests"] == 12 and pack["handed_over"] == 2
    assert (pack["samples"][0]["question"], pack["samples"][0]["correction"]) == (MILEAGE, "verified")
    assert "forklifts" not in json.dumps(pack)
    for words in (("review", "show", "wren"), ("answer", "list"), ("gap", "list"), ("worker", "try", "wren", MILEAGE)):
        assert server.invoke(*words, "--as", at("mia")).exit_code == 0
