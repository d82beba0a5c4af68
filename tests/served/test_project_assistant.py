"""Five weeks of a project assistant, through real mail and actors. They cross a restart, a wall and a pause."""

import json

from harness.office import at, plain
from harness.server import Server, until

ACTIONS = """Please track these for Harbour:
- Bo: send the crane quote in 3 days
- Lee: survey the quay in 10 days
- Cy: price the tugs in 10 days
"""


def test_five_weeks_of_a_project(tmp_path, models):
    acme = Server(tmp_path, quiet_minutes=0).init("--trial")
    try:
        live_through_it(acme.start().staff())
    finally:
        acme.stop()


def live_through_it(acme):
    def mail(name, words):
        return [each for each in acme.person(name).mail() if words in plain(each)]

    def write(name, text, answering=None):
        writer, thread = acme.person(name), answering and str(answering["Message-ID"])
        ref = writer.write(at("wren"), "Re: Work" if answering else "Work", text, [], thread)
        return plain(until(lambda: writer.replies_to(ref))[0])

    def on_day(day):
        acme.run("clock", "--days-ahead", day)

    harbour = {"name": "Harbour", "client": "Northwind", "leads": [at("mia")], "members": [at("bo"), at("lee")]}
    roster = {"clients": [{"name": "Northwind", "domains": ["northwind.example"]}], "projects": [harbour]}
    acme.run("apply", acme.write("client.json", json.dumps(roster)))
    acme.spawn("wren", "--role", "project-assistant", "--place", "Harbour")

    # Cy isn't assigned to the client, so Cy's action stays with Mia.
    understood = write("mia", ACTIONS)
    assert "Send the crane quote (Bo Tester, due" in understood and "can't write to Cy Tester" in understood
    assert "Price the tugs (Mia Tester, dropped)" in write("mia", "Drop the action about the tugs.")
    until(lambda: mail("bo", "crane quote") and mail("lee", "Survey the quay"))

    # Bo's date passes while the server is down.
    acme.crash()
    acme.start("--days-ahead", 7)
    [chase] = until(lambda: mail("bo", "its date has passed"))
    assert "(Bo Tester, done)" in write("bo", "Done, it went out today.", chase)
    until(lambda: mail("mia", "Bo Tester says that this is done"))

    # Lee's passes during a pause, which puts the first chase off.
    acme.run("worker", "pause", "wren")
    on_day(15)
    assert not mail("lee", "its date has passed")
    acme.run("worker", "resume", "wren")
    for count, day in enumerate((15, 20, 25), 1):
        on_day(day)
        until(lambda count=count: len(mail("lee", "its date has passed")) == count)
    on_day(30)
    until(lambda: mail("mia", "still open after three reminders"))

    assert "Survey the quay (Bo Tester" in write("mia", "Reassign the quay survey to Bo.")
    until(lambda: mail("bo", "Survey the quay (Bo Tester"))
    report = write("mia", "Give me a status report on Harbour for the last five weeks.")
    order = ["Done:", "crane quote", "Late:", "Survey the quay", "Next:"]
    assert sorted(order, key=report.index) == order
    assert "quay" not in write("cy", "Give me a status report on Harbour.")

    # The role's own report has come on Fridays, to the lead.
    on_day(37)
    until(lambda: len(mail("mia", "This is how Harbour stands")) > 2)
    assert len(mail("lee", "its date has passed")) == 3 and not mail("cy", "tugs")
