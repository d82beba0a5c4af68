"""Scores the decisions, promises and changes that the built-in models find, against the tuning companies."""

import asyncio
from collections import Counter

from benchmarks.everyday import TUNING
from harness.office import shared_models
from journeyman.graph.records.knowledge import MAY_BEAR_ON, MAY_REPLACE, REPLACES, Record
from journeyman.ops.evaluation.company import Company, opened
from journeyman.ops.evaluation.judging import holds


def links_of(tx, kind):
    quotes = {each.id: each.quote for each in tx.find(Record)}
    return [(quotes[link.end], quotes[link.start]) for link in tx.neighbours(quotes, kind)]


def is_among(sentence, labelled):
    return any(holds(sentence, [each.rstrip(".")]) or holds(each, [sentence]) for each in labelled)


async def main():
    labelled, found, right = Counter(), Counter(), Counter()
    for company in (each for each in map(Company.read, TUNING) if each.changes):
        async with opened(company, shared_models()) as office:
            for kind, sentences in (("decision", company.decisions), ("commitment", company.promises)):
                records = await office.records(Record, kind=kind)
                labelled[kind] += len(sentences)
                found[kind] += len(records)
                right[kind] += sum(is_among(each.quote, sentences) for each in records)
            for kind in (REPLACES, MAY_REPLACE, MAY_BEAR_ON):
                links = await office.catalog.read(links_of, kind)
                labelled[kind] += len(company.changes)
                found[kind] += len(links)
                right[kind] += sum(
                    is_among(old, [each["old"]]) and is_among(new, [each["new"]])
                    for old, new in links
                    for each in company.changes
                )
    print("| kind | labelled | found | found and labelled |")
    for kind in labelled:
        print(f"| {kind} | {labelled[kind]} | {found[kind]} | {right[kind]} |")


if __name__ == "__main__":
    asyncio.run(main())
