"""A helpdesk answers from the handbook, and from the directory."""

import pytest

from harness.office import NIA, at, plain
from journeyman.graph.records.conversations import Outgoing
from journeyman.memory.erasure import erasing
from journeyman.org.people import people

PHONE, OTHER_PHONE = "+47 900 11 222", "+47 900 33 444"


@pytest.fixture
async def helpdesk(firm):
    staff = [
        ("ines", "Inés Marín", "Head of Finance", "Finance", PHONE, None),
        ("will", "Will Strand", "Payroll Clerk", "Finance", OTHER_PHONE, "ines"),
        ("will.o", "Will Okoro", "Driver", "Transport", None, "di"),
        ("bo", "Bo Tester", "Planner", "Transport", None, "ines"),
    ]
    fields = ("email", "name", "title", "department", "mobile", "manager")
    await firm.apply([dict(zip(fields, (at(a), *b, c and at(c)), strict=True)) for a, *b, c in staff])
    await firm.note("ops", "Ops", "Everyone has 27 days of paid holiday a year.", author="di")
    await firm.note("ops", "Ops", "Cy's phone number is 555 0199.", author="di")
    await firm.spawn("pip", "Ops", role="helpdesk", purpose=None)
    return firm


async def reply(firm, text, sender="bo", **headers):
    return plain(next(each for each in await firm.exchange(sender, text, "pip", **headers) if each["To"] == at(sender)))


async def test_it_answers_from_the_directory_and_the_handbook(helpdesk):
    for question, expected in {
        "What's Ines's mobile number?": PHONE,
        "could you give me a phone number for will strand": OTHER_PHONE,
        "What is Will Okoro's job?": "Driver",
        "Who does Will Strand report to?": "reports to Inés Marín",
        "Who's my manager?": "Bo Tester reports to Inés Marín",
        "Who is the payroll clerk?": "Will Strand",
        "Who reports to Inés?": "- Will Strand",
        "What is Will's title?": "Several colleagues fit",
        "Wie lautet die Handynummer von Inés Marín?": PHONE,
        "¿Quién es el jefe de Will Okoro?": "Di Tester",
        "Quel est le poste de Will Strand ?": "Payroll Clerk",
        "How many days of holiday do we get?": "27 days",
        "What is Cy's phone number?": "555 0199",  # the directory has none
    }.items():
        assert expected in await reply(helpdesk, question), question


async def test_it_gives_no_number_of_someone_who_was_not_asked_about(helpdesk):
    for question in ("What is the number of Inés's dentist?", "What's the number for Will at Oakline?"):
        assert "+47" not in await reply(helpdesk, question), question


async def test_a_follow_up_keeps_to_the_person(helpdesk):
    [first] = await helpdesk.exchange("bo", "What is Will Strand's job title?", "pip")
    assert "reports to Inés" in await reply(helpdesk, "And who is his manager?", In_Reply_To=first["Message-ID"])


async def test_the_directory_is_for_colleagues_and_forgets_those_who_have_gone(helpdesk):
    question = "What is Inés Marín's phone number?"
    await helpdesk.exchange(NIA, question, "pip")
    await helpdesk.exchange("bo", question, "pip", Cc=NIA)
    assert PHONE in helpdesk.told("bo") and PHONE not in helpdesk.told(NIA)
    await helpdesk.do(people.leave, at("ines"))
    assert PHONE not in await reply(helpdesk, question) + await reply(helpdesk, "Who is my manager?")
    await helpdesk.do(erasing.erase_person, at("ines"))
    assert PHONE not in str(await helpdesk.records(Outgoing))
