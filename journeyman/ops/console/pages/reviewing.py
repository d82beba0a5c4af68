"""The 90-day review, on one page."""

from fastapi import APIRouter, Response

from journeyman.clock import day
from journeyman.memory.knowledge import organizational
from journeyman.ops.api import oversight as api
from journeyman.ops.console.pages.fleet import doubts
from journeyman.ops.console.visit import Visiting
from journeyman.org.people import people
from journeyman.outcomes import Refused
from journeyman.oversight import reviews

router = APIRouter(prefix="/workers/{id}/review")


@router.get("")
async def show_review(visit: Visiting, id: str) -> Response:
    pack = await api.show_review(visit.service, visit.session, id)
    others, places = await visit.session.read(people.to_pick_from), await visit.session.read(organizational.own_places)
    return visit.page("review", pack=pack, worker=pack.worker, people=others, places=places)


@router.post("")
async def decide_review(visit: Visiting, id: str) -> Response:
    """Decide a review from a form with every choice's fields. Renewing with less reach or a lower limit narrows."""
    typed = visit.typed.into(reviews.Decision)
    given = typed.model_dump(
        include=reviews.TAKES.get("narrow" if typed.decision == "renew" else typed.decision, set())
    )
    decision = "narrow" if typed.decision == "renew" and any(v not in (None, []) for v in given.values()) else None
    if typed.decision == "hand-over" and not typed.new_master:
        raise Refused("bad-input", "To hand it over takes a new master.", "Give their address.")
    chosen = reviews.Decision(decision=decision or typed.decision, **given)
    worker = await api.decide_review(visit.service, visit.session, id, chosen)
    outcome = f"renewed until {day(worker.review_due)}" if worker.state == "active" else worker.state
    return visit.done(f"The review is decided. {worker.name} is {outcome}.{doubts(worker)}", f"/workers/{worker.id}")
