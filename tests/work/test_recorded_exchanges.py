"""Replays model-written replies, which a capable model behind a local relay gave, through the whole loop."""

import json
import re
from pathlib import Path

from journeyman.ops.evaluation.company import Company, opened
from journeyman.ops.evaluation.running import results

RECORDED = json.loads(Path(__file__).with_name("recorded_exchanges.json").read_text("utf-8"))


def replay(talk):
    """Give the recorded calls. A source is known by its first words, since its number depends on the search."""
    [exchange] = [each for each in RECORDED if each["message"] in " ".join(talk.asked["message"].split())]
    shown = "\n".join(
        [*talk.asked.values(), *(json.loads(each).get("data", "") for each in talk.results if each[0] == "{")]
    )

    def renumbered(mark):
        return next(line for line in shown.splitlines() if exchange["sources"][mark[1]] in line).split()[0]

    return [
        {"name": call["name"], "arguments": re.sub(r"\[(\d+)\]", renumbered, json.dumps(call["arguments"]))}
        for call in exchange["steps"][talk.step]
    ]


async def test_a_capable_models_replies_pass_the_checks_and_are_right(scripted, models, pytestconfig):
    company = Company.read(pytestconfig.rootpath / "benchmarks/companies/development/landscaping.json")
    company.requests = [r for r in company.requests if any(e["message"] in " ".join(r.text.split()) for e in RECORDED)]
    scripted.loop = replay
    async with opened(company, models) as org:
        await org.set_model(scripted.settings())
        found = [each async for each in results(company, org)]
    assert [each.verdict for each in found] == ["right"] * len(RECORDED)
    assert len(scripted.talks) == sum(len(each["steps"]) for each in RECORDED)
    assert not [each.words for each in found if "My chat model" in each.words]
