"""What must hold on every page and form, including those that are added later."""

import html
import re
from pathlib import Path

import journeyman
from harness.office import DOCK, NIA, at
from journeyman.graph.records.org import Place
from journeyman.ops.console import remedies
from journeyman.ops.console.app import routers


def paths(method):
    return [route.path for router in routers() for route in router.routes if method in route.methods]


async def crawl(visitor):
    """Every page that links lead to, as its HTML."""
    pages, waiting = {}, ["/", "/search?query=door+code", "/search?query=harbour+northwind&index=places"]
    while waiting:
        path = waiting.pop()
        if path not in pages and not path.startswith(("/static/", "/audit?", "/audit.csv?")):
            response = await visitor.http.get(path)
            assert response.status_code < 500, path
            pages[path] = response.text
            waiting += map(html.unescape, re.findall(r'href="(/[^"#]*)', response.text))
    return pages


async def test_no_post_is_taken_without_its_forms_token(firm, visit):
    ada = await visit("ada")
    assert len(paths("POST")) > 30
    for path in paths("POST"):
        response = await ada.http.post(re.sub(r"{\w+}", "x", path), data={"_token": "stale"})
        assert response.status_code == 403 and "came from another site" in response.text, path


async def test_no_page_takes_its_reader_through_a_wall(firm, visit):
    await firm.note("ops", "Ops", "We decided to paint the door ULTRAMARINE.", author=NIA, subject="Ultramarine")
    await firm.exchange("bo", DOCK)
    await firm.exchange(NIA, DOCK, Subject="Ultramarine again")
    [client] = await firm.records(Place, key="northwind")
    content = "NORTH1|ultramarine"
    names = f"northwind|harbour|{client.id}"
    # An admin manages places, and a master knows where their worker is placed. Neither reads what is kept there.
    for name, closed in {"cy": f"{content}|{names}", "mia": f"{content}|{NIA}", "ada": content}.items():
        pages = await crawl(await visit(name))
        assert len(pages) > 20
        for path, page in pages.items():
            unasked = re.sub("harbour[+ ]northwind", "", page)  # a search page repeats its query
            assert not re.search(closed, unasked, re.I), (name, path)
    assert re.search(content, "".join((await crawl(await visit("bo"))).values()))


async def test_a_remedy_points_to_a_page_where_there_is_one(firm, visit):
    ada = await visit("ada")
    await ada.open("/workers/<b>", expect=404)
    assert "&lt;b&gt;" in ada.last.text and 'See <a href="/workers">Workers</a>.' in ada.last.text
    await ada.open("/workers/wren/terms")
    told = await ada.post("/workers/wren/terms", expect=404, master=at("nobody"))
    assert "adds people under People" in told and "journeyman apply" not in told


def test_each_reworded_remedy_is_still_one_that_a_service_gives():
    files = Path(journeyman.__file__).parent.rglob("*.py")
    source = "".join(file.read_text("utf-8") for file in files if file.name != "remedies.py")
    assert [command for command in remedies.IN_THE_CONSOLE if command not in source] == []
    assert set(re.findall('href="(.*?)"', "".join(remedies.IN_THE_CONSOLE.values()))) <= set(paths("GET"))
