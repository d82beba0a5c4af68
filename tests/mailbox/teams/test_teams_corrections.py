from harness.agent_scripts import TRAIN
from harness.office import at
from journeyman.org import places


async def test_a_complaint_and_its_correction_go_by_chat(teams, microsoft):
    await teams.office.do(places.add_member, "Ops", at("mia"), "lead")
    bo, mia = (microsoft.chat("personal", name) for name in ("bo", "mia"))
    await teams.ask(mia, "mia", "help")
    assert "47B" in await teams.ask(bo, "bo", TRAIN)
    await teams.ask(bo, "bo", "That's wrong.")
    await teams.ask(bo, "bo", "yes")
    assert "47B" in str(microsoft.messages(mia)[-1])
    assert "verified answer" in await teams.ask(mia, "mia", "It leaves from platform 12 now.")
    await teams.ask(mia, "mia", "yes")
    await teams.ask(mia, "mia", "yes")
    assert "platform 12" in microsoft.messages(bo)[-1]["text"]
    assert "47B" not in await teams.ask(bo, "bo", TRAIN)
