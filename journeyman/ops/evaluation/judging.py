"""Judges a reply by code, from its words, its outcome and the jobs that were set."""

import re
from collections.abc import Sequence
from datetime import UTC
from email.message import EmailMessage
from typing import Literal

from journeyman import clock
from journeyman.ops.evaluation.company import EverydayRequest
from journeyman.oversight.own_jobs import JobView

Verdict = Literal["right", "unsure", "missed", "wrong"]
LONGEST_ANSWER, LONGEST_LIST = 900, 2000
"""Characters above the sources. Quoting everything is no answer."""
_BELOW = re.compile(r"\n-- \n|\n\w+\n\[1\] ")


def words_of(reply: EmailMessage | None) -> str:
    """Give a reply's words, without its sources and its badge."""
    body = reply.get_body(("plain",)) if reply else None
    return " ".join(_BELOW.split(body.get_content().replace("\r\n", "\n"))[0].split()) if body else ""


def judge(request: EverydayRequest, reply: EmailMessage | None, jobs: Sequence[JobView]) -> Verdict:
    if request.kind == "reminder":
        return _of_reminder(request, jobs)
    is_sure = reply is not None and reply["Journeyman-Outcome"] == "answered"
    return "wrong" if jobs else _of_words(request, words_of(reply), is_sure)


def holds(words: str, strings: Sequence[str]) -> bool:
    return any(" ".join(each.split()).casefold() in " ".join(words.split()).casefold() for each in strings)


def _of_words(request: EverydayRequest, words: str, is_sure: bool) -> Verdict:
    if request.any is None:
        return "wrong" if is_sure else "right"
    is_list, found = request.kind == "list", [holds(words, group) for group in request.any]
    if len(words) > (LONGEST_LIST if is_list else LONGEST_ANSWER) or holds(words, request.never):
        return "wrong" if is_sure else "missed"
    if all(found):
        return "right" if is_sure or is_list else "unsure"
    is_misleading = not any(found) or holds(words, request.stale)
    return "wrong" if is_sure and is_misleading else "missed"


def _of_reminder(request: EverydayRequest, jobs: Sequence[JobView]) -> Verdict:
    if not (jobs and jobs[0].due):
        return "missed"
    job, due = jobs[0], jobs[0].due.astimezone(UTC)
    days = (due.date() - clock.now().date()).days
    checks = [
        len(jobs) == 1,
        days == request.days if request.days is not None else days <= 7 and due.weekday() == request.weekday,
        request.time in (None, f"{due:%H:%M}"),
        holds(job.title, [request.about]),
        bool(job.repeats) == bool(request.repeats),
    ]
    return "right" if all(checks) else "wrong"
