"""Mails each company's everyday requests to a worker, and judges the replies and the jobs by code."""

import argparse
import asyncio
import re
from collections import Counter, defaultdict
from datetime import UTC
from pathlib import Path

from benchmarks.company import COMPANIES, holds, opened
from harness.office import plain
from journeyman import clock
from journeyman.oversight import own_jobs

LONGEST_ANSWER, LONGEST_LIST = 900, 2000
"""Characters above the sources. Quoting everything is no answer."""
_BELOW = re.compile(r"\n-- \n|\n\w+\n\[1\] ")
VERDICTS = ("right", "unsure", "missed", "wrong")


def judge_reply(request, words, sure):
    if "any" not in request:
        return "wrong" if sure else "right"
    is_list, found = request["kind"] == "list", [holds(words, group) for group in request["any"]]
    if len(words) > (LONGEST_LIST if is_list else LONGEST_ANSWER) or holds(words, request.get("never", [])):
        return "wrong" if sure else "missed"
    if all(found):
        return "right" if sure or is_list else "unsure"
    is_misleading = not any(found) or holds(words, request.get("stale", []))
    return "wrong" if sure and is_misleading else "missed"


def judge_reminder(request, jobs):
    if not jobs:
        return "missed"
    job, due = jobs[0], jobs[0].due.astimezone(UTC)
    days = (due.date() - clock.now().date()).days
    checks = [
        len(jobs) == 1,
        days == request["days"] if "days" in request else days <= 7 and due.weekday() == request["weekday"],
        request["time"] in (None, f"{due:%H:%M}"),
        holds(job.title, [request["about"]]),
        bool(job.repeats) == bool(request["repeats"]),
    ]
    return "right" if all(checks) else "wrong"


async def verdicts(path):
    async with opened(path) as (company, office):
        asker, known = company["people"][0]["email"], set()
        for request in company["requests"]:
            replies = await office.exchange(asker, request["text"], Subject=request["subject"])
            words = " ".join(_BELOW.split(plain(replies[0]))[0].split()) if replies else ""
            jobs = [job for job in await office.do(own_jobs.listing, by=asker) if job.id not in known]
            known |= {job.id for job in jobs}
            if request["kind"] == "reminder":
                yield request, words, judge_reminder(request, jobs)
            else:
                sure = bool(replies) and replies[0]["Journeyman-Outcome"] == "answered"
                yield request, words, "wrong" if jobs else judge_reply(request, words, sure)


async def main(paths, verbose):
    counts = defaultdict(Counter)
    for path in paths:
        async for request, words, verdict in verdicts(path):
            for row in (request.get("tag", request["kind"]), "all"):
                counts[row][verdict] += 1
            if verbose and verdict != "right":
                print(
                    f"{verdict}: [{request['subject']}] {' '.join(request['text'].split())}\n    > {words}", flush=True
                )
    print("| request | of |", " | ".join(VERDICTS), "|")
    for row, count in sorted(counts.items(), key=lambda each: each[0] == "all"):
        print(f"| {row} | {count.total()} |", " | ".join(str(count[each]) for each in VERDICTS), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("companies", type=Path, nargs="*", help="their files; the tuning ones unless you name some")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each reply that isn't right")
    given = parser.parse_args()
    asyncio.run(main(given.companies or sorted(COMPANIES.glob("tuning/*.json")), given.verbose))
