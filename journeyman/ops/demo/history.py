"""Lives through Harbourline's past, by moving the clock and doing what its people did."""

from collections.abc import Callable
from datetime import timedelta
from email.message import EmailMessage
from functools import cache, partial

from journeyman import clock
from journeyman.ops.client.client import Client
from journeyman.ops.client.trial_mail import TrialMailClient, as_fields
from journeyman.ops.demo import company, script
from journeyman.ops.demo.company import at
from journeyman.ops.demo.server import DemoServer
from journeyman.outcomes import Unavailable

_MEMORY_QUEUES = ("sources_to_extract", "threads_to_read")


class History:
    def __init__(self, server: DemoServer) -> None:
        self._server, self._api = server, server.api
        self._as = cache(lambda name: Client.of(server.home, at(name)))
        self._threads = company.Threads(server.api)

    def live(self, days: dict[int, script.Day], progress: Callable[[int], None]) -> None:
        company.staff(self._api)
        for ago, day in days.items():
            progress(ago)
            self._api.post("/trial/clock", days_ahead=-ago)
            self._threads.import_until(ago)
            self._drain(*_MEMORY_QUEUES)
            self._run_the_firm(day)
            for run in day.apps:
                self._keep_notes(run)
            self._correspond(day)

    def _keep_notes(self, run: script.AppRun) -> None:
        api, seen = self._as(run.by), run.remote and {"path": "/work", "remote": run.remote}
        id = api.post("/runs", agent="Editor", space=run.place, seen=seen)["session"]
        api.post(f"/runs/{id}/checkpoints", notes=[{"text": text} for text in run.notes])

    def _run_the_firm(self, day: script.Day) -> None:
        for worker in day.spawn:
            self._spawn(worker)
        for share in day.share:
            self._as(share.by).post("/spaces/shares", space=share.space, audience=share.client)
        for backing in day.back:
            self._back(backing)
        for pause in day.pause:
            self._as(pause.by).post(f"/workers/{pause.worker}/pause", reason=pause.reason)

    def _correspond(self, day: script.Day) -> None:
        for mail in day.unanswered:
            self._write(mail)
        asked = [(question, self._write(question)) for question in day.ask]
        replies = [(question, self._reply(question, id)) for question, id in asked]
        replies += [(question, self._step(question)) for question in day.talk]
        self._drain("messages_to_send")  # a reply can be rated once its connector has reported it sent
        for question, reply in replies:
            if question.good is not None:
                rating = {"good": question.good, "comment": question.comment}
                self._as(question.by).post("/ratings", reply=str(reply["Message-ID"]), **rating)

    def _step(self, question: script.QuestionEvent) -> EmailMessage:
        """Take one step of a talk. The next builds on its reply, so any other reply ends the demo."""
        reply = self._reply(question, self._write(question))
        if question.answer not in as_fields(reply)["text"]:
            raise _off_script(question, f"a reply that says {question.answer!r}", reply)
        return reply

    def _spawn(self, worker: script.Spawn) -> None:
        self._api.post(
            "/workers",
            **worker.model_dump(exclude={"master", "backup", "days"}),
            email=at(worker.name.lower()),
            master=at(worker.master),
            backup=at(worker.backup),
            until=str(clock.real_now().date() + timedelta(days=worker.days)),
        )

    def _back(self, backing: script.Backing) -> None:
        reader = self._as(backing.approved_by or backing.confirmed_by[0])
        records = reader.get("/records", place=backing.place)["records"]
        id = next((record["id"] for record in records if backing.saying in record["quote"]), None)
        if id is None:
            raise Unavailable(f"No record in {backing.place} says {backing.saying!r}.")
        for name in backing.confirmed_by:
            self._as(name).post(f"/records/{id}/confirm")
        if backing.approved_by:
            reader.post(f"/records/{id}/approval")

    def _write(self, mail: script.MailEvent) -> str:
        text = mail.text + "\nscan ok" * mail.pasted_lines
        thread = self._server.until(lambda: self._mail_saying(mail))[-1] if mail.answering else None
        return self._person(mail).write(at(mail.to), mail.subject, text, list(map(at, mail.cc)), thread, keep=True)

    def _mail_saying(self, mail: script.MailEvent) -> list[str]:
        received = map(as_fields, self._person(mail).mail())
        return [each["message_id"] for each in received if mail.answering in each["text"]]

    def _approve(self, approver: Client, question: script.QuestionEvent, asked: str) -> None:
        replies = partial(self._person(question).replies_to, asked)
        first = self._server.until(lambda: approver.get("/approvals")["approvals"] or replies())[0]
        if isinstance(first, EmailMessage):
            raise _off_script(question, "a draft to approve", first)
        id, adding = first["id"], question.adding
        draft = approver.get(f"/approvals/{id}")["proposal"]
        approver.post(f"/approvals/{id}/approve", digest=draft["digest"], text=f"{draft['text']}\n\n{adding}")

    def _reply(self, question: script.QuestionEvent, id: str) -> EmailMessage:
        if question.approved_by:
            self._approve(self._as(question.approved_by), question, id)
        return self._server.until(lambda: self._person(question).replies_to(id))[0]

    def _person(self, mail: script.MailEvent) -> TrialMailClient:
        return TrialMailClient(self._server.post_office, at(mail.by))

    def _drain(self, *queues: str) -> None:
        self._server.until(lambda: not any(map(self._api.get("/status")["queues"].get, queues)))


def _off_script(question: script.QuestionEvent, wanted: str, reply: EmailMessage) -> Unavailable:
    said = as_fields(reply)["text"]
    return Unavailable(f"The demo can't go on. After {question.text!r} it needs {wanted}, but got:\n\n{said}\n")
