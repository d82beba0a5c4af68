"""Mails a company's everyday requests to a worker, and adds up how it did."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from decimal import Decimal
from pathlib import Path
from statistics import median
from typing import NamedTuple

from journeyman.graph.records.chat_models import ModelSetback
from journeyman.graph.records.values import Value
from journeyman.inference.models import Models
from journeyman.ops.evaluation.company import Company, EverydayRequest, opened
from journeyman.ops.evaluation.judging import Verdict, judge, words_of
from journeyman.ops.evaluation.local_org import LocalOrg
from journeyman.org.budget import costs
from journeyman.outcomes import Unavailable
from journeyman.oversight import own_jobs
from journeyman.settings import ChatModel

BUILT_IN = "built-in"
MOST_FAILURES = 5
"""Requests in a row on which the model's last call failed. The figures would then be the built-in models'."""


class Result(NamedTuple):
    request: EverydayRequest
    words: str
    verdict: Verdict
    seconds: float


class Score(Value):
    model: str
    requests: int
    right: int
    unsure: int
    missed: int
    wrong: int
    median_seconds: float
    cost: Decimal
    """In US dollars, with any extraction."""


async def results(company: Company, org: LocalOrg) -> AsyncIterator[Result]:
    known: set[str] = set()
    for request in company.requests:
        began = time.monotonic()
        await org.receive(company.mail(request))
        reply = next(iter(await org.settle()), None)
        seconds = time.monotonic() - began
        jobs = [job for job in await org.session(company.asker).read(own_jobs.listing) if job.id not in known]
        known |= {job.id for job in jobs}
        yield Result(request, words_of(reply), judge(request, reply, jobs), seconds)


async def score(
    paths: Sequence[Path],
    models: Models,
    chat: ChatModel | None,
    tell: Callable[[Result], None],
    *,
    extracts: bool = True,
) -> Score:
    """Run the companies through a chat model, or through the built-in models alone. `tell` gets each result."""
    found: list[Result] = []
    cost = Decimal(0)
    for company in map(Company.read, paths):
        async with opened(company, models, chat if extracts else None) as org:
            if chat and not extracts:
                await org.set_model(chat)
            failures = 0
            async for result in results(company, org):
                found.append(result)
                tell(result)
                setbacks = await org.records(ModelSetback)
                if (failures := failures + 1 if setbacks else 0) == MOST_FAILURES:
                    raise Unavailable(f"The model keeps failing, so the run was stopped. {setbacks[0].cause}")
            cost += sum(each.spend_this_month for each in await org.session().read(costs.limits))
    counts = Counter(each.verdict for each in found)
    return Score(
        model=chat.name if chat else BUILT_IN,
        requests=len(found),
        right=counts["right"],
        unsure=counts["unsure"],
        missed=counts["missed"],
        wrong=counts["wrong"],
        median_seconds=round(median(each.seconds for each in found), 2),
        cost=cost,
    )
