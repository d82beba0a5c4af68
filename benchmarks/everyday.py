"""Mails everyday requests to a worker, and prints each reply beside what was expected, for a reader to judge."""

import argparse
import asyncio
import json
import tempfile
from datetime import timedelta
from pathlib import Path

from harness.office import Office, at, plain
from journeyman import clock
from journeyman.graph.engines import open_store
from journeyman.graph.records import all_kinds
from journeyman.inference.embedder import Embedder
from journeyman.inference.model_files import locate
from journeyman.mailbox.letter import Letter, Party
from journeyman.settings import Settings


def address(email):
    return at(email.partition("@")[0])


def archive_of(company):
    names, threads = {each["email"]: each["name"] for each in company["people"]}, {}
    for number, mail in enumerate(sorted(company["archive"], key=lambda mail: -mail["days_ago"])):
        earlier = threads.setdefault(mail["subject"].removeprefix("Re: "), [])
        yield Letter(
            ref=f"{number}@acme.example",
            sender=Party(address(mail["from"]), names[mail["from"]]),
            time=clock.now() - timedelta(days=mail["days_ago"]),
            subject=mail["subject"],
            body=mail["text"],
            parents=tuple(earlier),
        )
        earlier.append(f"{number}@acme.example")


async def run(company, folder):
    store = open_store(str(folder / "catalog.db"), all_kinds())
    embedder = Embedder(locate(Settings().embedder, Settings().embedder_file))
    office = await Office(store, folder, embedder).open(per_minute=1000)
    people = [{"email": address(each["email"]), "name": each["name"]} for each in company["people"]]
    asker, lead, *others = (each["email"] for each in people)
    await office.apply(people, teams=[{"name": company["team"], "leads": [lead], "members": [asker, *others]}])
    await office.take_in("archive", company["team"], list(archive_of(company)))
    await office.spawn("Wren", company["team"], email=at("wren"))
    for number, request in enumerate(company["requests"], 1):
        replies = await office.exchange(asker, request["text"], Subject=request["subject"])
        print(f"## {number} {request['kind']}: {request['subject']}\n{request['text']}\nExpected: {request['expect']}")
        for reply in replies:
            print(f"To {reply['To']}:", *(f"> {line}" for line in plain(reply).splitlines() if line), sep="\n")
    office.indexes.close()
    store.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("company", type=Path, help="a file in benchmarks/companies")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(run(json.loads(parser.parse_args().company.read_text()), Path(folder)))
