"""A worker's Tools page."""

from harness.services.tracker import TOKEN
from journeyman.graph.records.tools import Grant

PAGE = "/workers/wren/tools"


async def test_an_admin_grants_a_tool_and_the_master_instructs_and_revokes(firm, visit, tracker):
    ada, mia = await visit("ada"), await visit("mia")
    assert "It has no outside tools." in await ada.open(PAGE)
    assert "Open a ticket." in await ada.post(f"{PAGE}/register", server="tracker", url=tracker.url, secret=TOKEN)
    assert "Changes things" in await ada.post(f"{PAGE}/grant", tool="tracker/create", places=["Ops"])
    assert "Register an MCP server" not in await mia.open(PAGE)
    assert "Be <b>brief." in await mia.post(f"{PAGE}/instructions", text="Be <b>brief.")
    assert "Be <b>brief. Only its master, Mia Tester, can change these." in " ".join((await ada.open(PAGE)).split())
    await mia.post(f"{PAGE}/revoke", grant=mia.value("grant"))
    assert not await firm.records(Grant)
