"""A worker's actions are the work items that apps have."""

from harness.office import at, plain


async def test_an_app_lists_and_closes_an_action_and_the_asker_hears(firm, bo, cy):
    await firm.exchange("di", "Add an action for Bo to oil the gate by tomorrow")
    for app in (bo, cy):
        await app.start(space="Ops")
    assert (await cy.call("work_list"))["items"] == []
    [action] = (await bo.call("work_list"))["items"]
    assert (action["now"]["title"], action["now"]["owner"]) == ("Oil the gate", "Bo Tester")
    assert (await cy.call("work_edit", id=action["item"]["id"], version=1, state="done"))["rule"] == "unknown-item"
    await bo.call("work_edit", id=action["item"]["id"], version=1, state="done")
    await firm.on_day(9)
    assert "Bo Tester says that this is done" in firm.told("di") and "date has passed" not in firm.told("bo")


async def test_an_apps_task_is_in_the_report_and_is_closed_by_mail(firm, di):
    await di.start(space="Ops")
    made = await di.call("work_create", kind="task", title="Oil the gate", owner=at("bo"), due="2020-03-04")
    [late] = await firm.exchange("cy", "What is overdue on Ops?")
    assert "Oil the gate (Bo Tester, due Wednesday 4 March 2020)" in plain(late)
    await firm.exchange("bo", "I have oiled the gate.")
    versions = (await di.call("open_item", id=made["item"]["id"]))["versions"]
    assert [(each["state"], each["app"]) for each in versions] == [("open", "Editor"), ("done", "mail")]
