"""Routes for verified answers, gaps, dry runs and a worker's own tests."""

import asyncio

from fastapi import APIRouter
from pydantic import Field

from journeyman.graph.records.answers import VerifiedAnswer
from journeyman.graph.records.values import Name, Value
from journeyman.graph.records.workers import EndDate
from journeyman.mailbox.feedback import gaps
from journeyman.memory.verifying import listing, setting
from journeyman.memory.verifying.listing import AnswerView
from journeyman.ops.api.access import Done, Preview, Server, Signed
from journeyman.oversight import dry_runs, own_tests
from journeyman.work.gate import telling

router = APIRouter(tags=["teaching"])

LONGEST_WAIT, LOOK_EVERY = 20, 0.2


class Answers(Value):
    answers: list[AnswerView]


class Verifying(Value):
    check_on: EndDate | None = Field(default=None, description="When to check it again. Left out, in 180 days")


class Told(Value):
    told: int
    untold: int = Field(description="Those who may not see the answer, or whose worker is at its limit")


@router.get("/answers")
async def list_answers(service: Server, session: Signed, place: Name | None = None) -> Answers:
    """Verified answers, and the proposals that are the caller's own or theirs to decide."""
    answers = await session.read(listing.listing, place)
    await service.note_reading(session, "answers", (id for each in answers for id in each.sources))
    return Answers(answers=answers)


@router.post("/answers")
async def set_answer(
    service: Server, session: Signed, body: setting.NewAnswer, dry_run: bool = False
) -> AnswerView | Preview:
    """A lead's answer is verified, and is given from now on. Anyone else's is proposed to the place's leads."""
    if dry_run:
        return Preview(lines=await session.read(setting.preview_sharing, body))
    return await compared(service, session, await session.write(setting.give, body))


@router.post("/answers/{id}/verify")
async def verify_answer(service: Server, session: Signed, id: Name, body: Verifying) -> AnswerView:
    """Verifies a proposal, or says that a verified answer still stands."""
    return await compared(service, session, await session.write(setting.verify, id, body.check_on))


@router.post("/answers/{id}/tell")
async def tell_askers(session: Signed, id: Name, dry_run: bool = False) -> Told | Preview:
    """Sends the answer to those who were given a wrong one, or none."""
    if dry_run:
        return Preview(lines=await session.read(telling.preview, id))
    told = await session.write(telling.tell, id)
    return Told(told=told, untold=(await session.read(listing.show, id)).untold)


@router.delete("/answers/{id}")
async def remove_answer(session: Signed, id: Name, dry_run: bool = False) -> Done | Preview:
    if dry_run:
        return Preview(lines=await session.read(setting.preview_removal, id))
    await session.write(setting.remove, id)
    return Done()


@router.get("/gaps")
async def list_gaps(service: Server, session: Signed, worker: Name | None = None) -> gaps.Gaps:
    """The unanswered questions of the last 90 days, grouped by meaning."""
    await service.gate.compare(session.bearer)
    return await session.read(gaps.listing, worker)


@router.delete("/gaps/{id}")
async def dismiss_gap(session: Signed, id: Name) -> Done:
    await session.write(gaps.dismiss, id)
    return Done()


@router.post("/workers/{name}/dry-runs")
async def try_worker(service: Server, session: Signed, name: Name, body: dry_runs.Trial) -> dry_runs.DryRun:
    """Nothing is sent or changed. If the run is still `waiting` after 20 seconds, ask for it by its ID."""
    started = await session.write(dry_runs.start, name, body)
    for _ in range(int(LONGEST_WAIT / LOOK_EVERY)):
        if (await session.read(dry_runs.show, started.id)).state != "waiting":
            break
        await asyncio.sleep(LOOK_EVERY)
    return await show_dry_run(service, session, started.id)


@router.get("/dry-runs/{id}")
async def show_dry_run(service: Server, session: Signed, id: Name) -> dry_runs.DryRun:
    run = await session.read(dry_runs.show, id)
    if run.sources:
        await service.note_reading(session, id, (each.id for each in run.sources))
    return run


@router.get("/workers/{name}/tests")
async def list_tests(service: Server, session: Signed, name: Name) -> own_tests.Results:
    """The questions that the worker was corrected on, and how it last did on each."""
    results = await session.read(own_tests.listing, name)
    await service.note_reading(session, "tests", (each.source for each in results.tests))
    return results


@router.post("/workers/{name}/tests")
async def run_tests(session: Signed, name: Name) -> own_tests.Results:
    """Starts them as dry runs."""
    return await session.write(own_tests.run_now, name)


async def compared(service: Server, session: Signed, answer: VerifiedAnswer) -> AnswerView:
    """Have memory take an answer in at once, so that the caller sees what it overrules and who can be told."""
    if answer.source:
        await service.gate.compare(session.bearer, answer.id)
    return await session.read(listing.view, await session.read(lambda tx, _: tx.need(VerifiedAnswer, answer.id)))
