"""Verified answers, gaps, and trying a worker."""

from fastapi import APIRouter, Response

from journeyman.counting import counted
from journeyman.memory.knowledge import organizational
from journeyman.memory.verifying import listing, setting
from journeyman.memory.verifying.listing import AnswerView
from journeyman.ops.api import teaching as api
from journeyman.ops.console import paging
from journeyman.ops.console.paging import Filter, Number
from journeyman.ops.console.visit import Visit, Visiting
from journeyman.org.workers import workers
from journeyman.oversight import dry_runs
from journeyman.work.gate import telling

router = APIRouter()


@router.get("/answers")
async def list_answers(visit: Visiting, q: Filter = "", question: Filter = "", page: Number = 1) -> Response:
    found = (await api.list_answers(visit.service, visit.session)).answers
    answers = paging.cut_page([each for each in found if paging.matches(q, each.question, each.text, each.place)], page)
    places = await visit.session.read(organizational.own_places)
    return visit.page("answers", answers=answers, any=bool(found), places=places, question=question)


@router.post("/answers")
async def set_answer(visit: Visiting) -> Response:
    if (new := visit.typed.into(setting.NewAnswer)).share_with:
        lines = await visit.session.read(setting.preview_sharing, new)
        visit.ask_first("Give this answer to outsiders?", lines, "Set and share it")
    return _done(visit, await api.compared(visit.service, visit.session, await visit.session.write(setting.give, new)))


@router.post("/answers/{id}/verify")
async def verify_answer(visit: Visiting, id: str) -> Response:
    return _done(visit, await api.verify_answer(visit.service, visit.session, id, visit.typed.into(api.Verifying)))


@router.post("/answers/{id}/tell")
async def tell_askers(visit: Visiting, id: str) -> Response:
    visit.ask_first("Tell earlier askers?", await visit.session.read(telling.preview, id), "Tell them")
    told, untold = await visit.session.write(telling.tell, id), (await visit.session.read(listing.show, id)).untold
    left = f" {untold} may not see it, or their worker is at its limit." * bool(untold)
    return visit.done(f"It is on its way to {counted(told, 'asker')}.{left}")


@router.post("/answers/{id}/remove")
async def remove_answer(visit: Visiting, id: str) -> Response:
    visit.ask_first("Remove this answer?", await visit.session.read(setting.preview_removal, id), "Remove it")
    await api.remove_answer(visit.session, id)
    return visit.done("The answer is removed.")


@router.get("/gaps")
async def list_gaps(visit: Visiting, page: Number = 1) -> Response:
    found = await api.list_gaps(visit.service, visit.session)
    places = await visit.session.read(organizational.own_places)
    return visit.page("gaps", gaps=paging.cut_page(found.gaps, page), private=found.private, places=places)


@router.post("/gaps/{id}/dismiss")
async def dismiss_gap(visit: Visiting, id: str) -> Response:
    await api.dismiss_gap(visit.session, id)
    return visit.done("The gap is dismissed. It comes back if it is asked again.")


@router.get("/workers/{id}/try")
async def offer_dry_run(visit: Visiting, id: str, run: Filter = "") -> Response:
    return visit.page(
        "worker_try",
        results=await api.list_tests(visit.service, visit.session, id),
        worker=await visit.session.read(workers.show, id),
        run=await api.show_dry_run(visit.service, visit.session, run) if run else None,
    )


@router.post("/workers/{id}/try")
async def try_worker(visit: Visiting, id: str) -> Response:
    run = await api.try_worker(visit.service, visit.session, id, visit.typed.into(dry_runs.Trial))
    return visit.done("Nothing was sent or changed.", f"/workers/{id}/try?run={run.id}")


@router.post("/workers/{id}/tests")
async def run_tests(visit: Visiting, id: str) -> Response:
    await api.run_tests(visit.session, id)
    return visit.done("The tests have started. Load this page again to see how they went.")


def _done(visit: Visit, answer: AnswerView) -> Response:
    if answer.state == "proposed":
        return visit.done(f"It has gone to the leads of {answer.place}. Nobody is given it until one verifies it.")
    return visit.done(f"It is verified, and {answer.place} is given it from now on.", "/answers")
