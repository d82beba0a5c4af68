"""Runs the everyday benchmark on some companies, and gives its figures for each kind of request."""

import argparse
import asyncio
from collections import Counter, defaultdict
from pathlib import Path
from typing import get_args

from harness.office import shared_models
from journeyman import destinations
from journeyman.ops.evaluation.company import COMPANIES
from journeyman.ops.evaluation.judging import Verdict
from journeyman.ops.evaluation.running import score
from journeyman.settings import Settings

TUNING = sorted(Path(__file__).with_name("companies").glob("*.json"))
VERDICTS = get_args(Verdict)


async def main(paths, chat, extracts, verbose):
    counts = defaultdict(Counter)

    def tell(result):
        request = result.request
        for row in (request.tag or request.kind, "all"):
            counts[row][result.verdict] += 1
        if verbose and result.verdict != "right":
            print(
                f"{result.verdict}: [{request.subject}] {' '.join(request.text.split())}\n    > {result.words}",
                flush=True,
            )

    destinations.allow(lambda: destinations.ANY)
    found = await score(paths, shared_models(), chat, tell, extracts=extracts)
    print("| request | of |", " | ".join(VERDICTS), "|")
    for row, count in sorted(counts.items(), key=lambda each: each[0] == "all"):
        print(f"| {row} | {count.total()} |", " | ".join(str(count[each]) for each in VERDICTS), "|")
    print(f"{found.model}: a reply took {found.median_seconds} s at the median.")
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("companies", type=Path, nargs="*", help="their files; the tuning ones unless you name some")
    parser.add_argument("--held-out", action="store_true", help="the companies that ship with the package")
    parser.add_argument("--no-extraction", action="store_true", help="a model in JOURNEYMAN_CHAT_MODEL only replies")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each reply that isn't right")
    given = parser.parse_args()
    paths = given.companies or (sorted(COMPANIES.glob("*.json")) if given.held_out else TUNING)
    asyncio.run(main(paths, Settings().chat_model, not given.no_extraction, given.verbose))
