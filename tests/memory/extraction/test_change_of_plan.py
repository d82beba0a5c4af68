from harness.statements import JANUARY, MARCH, say


async def test_a_change_of_plan_is_answered_as_replacing_the_first_decision(firm):
    paper = "Change of plan: we decided to use compostable paper bags for the retail line instead of foil bags."
    await say(firm, ("We decided to use 250 g foil bags for the retail line.", JANUARY[1]), thread="t")
    await say(firm, (paper, MARCH[1]), thread="t")
    answer = await firm.ask("bo", "Which bags do we use for the retail line?")
    assert "This replaced the decision of 12 January 2026" in answer.model_dump_json()
