"""The buttons on a notice in Teams. Each calls the service that the command line would, as whoever pressed it."""

from typing import NamedTuple

from journeyman.clock import day
from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.teams import TeamsBot
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.mailbox.approvals import deciding
from journeyman.mailbox.hand_overs import tending
from journeyman.mailbox.teams import members
from journeyman.mailbox.teams.chat_messages import Press
from journeyman.org.workers.workers import display_name
from journeyman.outcomes import Refused
from journeyman.oversight import kill_switch, reviews
from journeyman.oversight.kill_switch import Stopping
from journeyman.policy.authority import Caller
from journeyman.policy.running import REVIEW_EVERY


class Pressed(NamedTuple):
    words: str
    stopping: Stopping | None = None


def press(tx: Transaction, bot_id: str, press: Press) -> Pressed:
    bot, notice = tx.get(TeamsBot, bot_id), tx.get(Outgoing, press.notice)
    person = members.person_for(tx, bot, press.member) if bot else None
    offered = notice and notice.connector == bot_id and press.verb in notice.buttons
    if not (bot and notice and offered and person and person.email in notice.recipients):
        raise Refused("not-yours", "This button is only for the person who was sent it.", "Ask the worker's master.")
    # Teams has signed them in, in the org's own tenant.
    caller = Caller("person", person.id, bot.id, admin=person.admin, in_person=True, person=person.id)
    if notice.approval:
        return Pressed(_decide(tx, caller, notice.approval, press))
    if notice.hand_over:
        thread = tending.tend(tx, caller, notice.hand_over, tending.Tending.model_validate({"act": press.verb}))
        return Pressed(tending.in_words(thread.state, thread.code, thread.owner))
    worker = tx.need(Worker, bot.worker)
    if press.verb == "pause":
        worker = kill_switch.pause(tx, caller, worker.id, f"Paused in Teams by {person.name}.")
        return Pressed(f"{display_name(worker)} is {worker.state}.", Stopping([worker.id]))
    if worker.review_due - REVIEW_EVERY > notice.made:
        raise Refused("reviewed", "That review has been decided.", "See `journeyman review list`.")
    worker = reviews.decide(tx, caller, worker.id, reviews.Decision(decision="renew"))
    return Pressed(f"{display_name(worker)} is renewed until {day(worker.review_due)}.")


def _decide(tx: Transaction, caller: Caller, approval: str, press: Press) -> str:
    if press.verb == "reject":
        deciding.reject(tx, caller, approval)
        return "Rejected."
    if len(press.text) > deciding.LONGEST_EDIT:
        raise Refused("bad-input", "That is too long for a reply.", "Shorten it.")
    consent = deciding.Consent(digest=press.digest, text=press.text if press.verb == "edit" else None)
    return "Approved, with your edit." if deciding.approve(tx, caller, approval, consent).edited else "Approved."
