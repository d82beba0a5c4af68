"""Sets an invented company up in one process, from its file in `benchmarks/companies`."""

import json
import re
import tempfile
from contextlib import asynccontextmanager, closing
from datetime import timedelta
from pathlib import Path

from harness.office import Office, at
from journeyman import clock
from journeyman.graph.engines import open_store
from journeyman.graph.records import all_kinds
from journeyman.mailbox.letter import Letter, Party

COMPANIES = Path(__file__).with_name("companies")


def archive_of(company):
    names, threads = {each["email"]: each["name"] for each in company["people"]}, {}
    for number, mail in enumerate(sorted(company["archive"], key=lambda mail: -mail["days_ago"])):
        earlier = threads.setdefault(re.sub(r"(?i)^(re|aw): ", "", mail["subject"]), [])
        yield Letter(
            ref=f"{number}@archive.example",
            sender=Party(mail["from"], names.get(mail["from"], "")),
            time=clock.now() - timedelta(days=mail["days_ago"], minutes=200 - number),
            subject=mail["subject"],
            body=mail["text"],
            parents=tuple(earlier),
        )
        earlier.append(f"{number}@archive.example")


@asynccontextmanager
async def opened(path):
    """Yield the company's file and its org, in which Wren works. The first of its people is the one who asks."""
    company = json.loads(path.read_text("utf-8"))
    with tempfile.TemporaryDirectory() as folder, closing(open_store(f"{folder}/catalog.db", all_kinds())) as store:
        office = await Office(store, Path(folder)).open(per_minute=1000)
        asker, lead, *others = (each["email"] for each in company["people"])
        await office.apply(
            company["people"], teams=[{"name": company["team"], "leads": [lead], "members": [asker, *others]}]
        )
        await office.take_in("archive", company["team"], list(archive_of(company)))
        await office.spawn("Wren", company["team"], email=at("wren"))
        with closing(office.indexes):
            yield company, office


def holds(words, strings):
    return any(" ".join(each.split()).casefold() in " ".join(words.split()).casefold() for each in strings)
