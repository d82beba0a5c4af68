import json
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from harness.machines import Machine
from harness.office import at

QUESTION = "Which port does the kiosk's staging database listen on?"
PREFERENCE = "I prefer the kiosk's staging database in a marmalade theme."


@asynccontextmanager
async def tools_of(machine):
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {machine.token}"}, trust_env=False, timeout=60)
    transport = streamable_http_client(f"{machine.sign_in['JOURNEYMAN_URL']}/mcp", http_client=http)
    async with http, Client(transport) as client:
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return json.dumps(result.structured_content)


async def test_a_note_reaches_a_colleagues_clone_and_a_workers_mail_and_a_preference_neither(trial, tmp_path):
    token = json.loads((trial.home / "sign-in.json").read_text())["token"]
    bo, cy = (Machine(tmp_path / name, trial.status["url"], token).install("--as", at(name)) for name in ("bo", "cy"))
    hosted = bo.repository("hosted")
    writing = bo.open(bo.clone(hosted, "code/kiosk", "git@git.acme.example:acme/kiosk.git"))
    assert "Ask the person" in writing.told
    async with tools_of(bo) as tools:
        await call(tools, "space_answer", space=writing.space, answer="link", to="Build")
        note = f"The kiosk's staging database listens on port 54917. {PREFERENCE}"
        await call(tools, "remember", session=writing.run, text=note)
        writing.write_memory("labels.md", "---\ntype: project\n---\nThe kiosk prints labels at 317 dpi.\n")
        writing.write_memory("style.md", "---\ntype: feedback\n---\nKiosk labels look best in marmalade.\n")
        writing.end()
        assert PREFERENCE in await call(tools, "recall", session=writing.run, query=PREFERENCE)

    reading = cy.open(cy.clone(hosted, "elsewhere/till", "https://cy:secret@git.acme.example/acme/kiosk"))
    assert (reading.space, "Ask the person" in reading.told) == (writing.space, False)
    assert all(words in reading.told for words in ("54917", "317 dpi"))
    async with tools_of(cy) as tools, cy.bridge("--helper") as bridge:
        found = await call(tools, "recall", session=reading.run, query=PREFERENCE, limit=50)
        bridged = await call(bridge, "recall", session=reading.run, query="marmalade kiosk labels", limit=50)
    assert "54917" in found
    assert "317 dpi" in bridged

    trial.spawn("finch")
    mailed = [
        trial.invoke("mail", "send", "finch", question, "--wait", 90, "--as", at(asker)).stdout
        for asker, question in (("cy", QUESTION), ("bo", "Which theme do I prefer for the kiosk's staging database?"))
    ]
    assert "54917" in mailed[0]
    assert "finch@acme.example" in mailed[1]
    assert "marmalade" not in "".join([reading.heard, found, bridged, *mailed])
    assert bo.log() + cy.log() == ""
