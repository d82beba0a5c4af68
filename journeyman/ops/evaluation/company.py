"""An invented company, with its archive and its everyday requests, and a throwaway org that holds it."""

import asyncio
import re
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing
from datetime import timedelta
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from pathlib import Path

from pydantic import BaseModel, Field

from journeyman import clock
from journeyman.graph.engines import open_store
from journeyman.graph.records import all_kinds
from journeyman.inference.models import Models
from journeyman.mailbox.letter import Letter, Party
from journeyman.memory.pipeline import importing
from journeyman.ops.evaluation.local_org import LocalOrg
from journeyman.org.people import applying
from journeyman.org.people.org_file import OrgFile
from journeyman.org.server.founding import OrgSpec
from journeyman.org.workers import spawning
from journeyman.settings import ChatModel

COMPANIES = Path(__file__).with_name("companies")
WORKER, SPEND_LIMIT = "wren@acme.example", 50
"""The limit is in US dollars, for one company."""


class ArchivedMail(BaseModel):
    sender: str = Field(alias="from")
    days_ago: int
    subject: str
    text: str


class EverydayRequest(BaseModel):
    """A request, with what a right reply has."""

    kind: str
    tag: str | None = None
    subject: str
    text: str
    any: list[list[str]] | None = None
    """A right reply has one of the strings of each group. Without any, the archive has no answer."""
    never: list[str] = []
    stale: list[str] = []
    days: int | None = None
    weekday: int | None = None
    time: str | None = None
    about: str = ""
    repeats: bool | str | None = None


class Company(BaseModel):
    team: str
    people: list[dict[str, str]]
    """The first is the one who asks."""
    archive: list[ArchivedMail]
    requests: list[EverydayRequest]
    decisions: list[str] = []
    promises: list[str] = []
    changes: list[dict[str, str]] = []
    """Sentences of the archive, each with its `old` and its `new` wording."""

    @classmethod
    def read(cls, path: Path) -> "Company":
        return cls.model_validate_json(path.read_bytes())

    @property
    def asker(self) -> str:
        return self.people[0]["email"]

    def letters(self) -> Iterator[Letter]:
        names = {each["email"]: each["name"] for each in self.people}
        threads: dict[str, list[str]] = {}
        for number, mail in enumerate(sorted(self.archive, key=lambda mail: -mail.days_ago)):
            earlier = threads.setdefault(re.sub(r"(?i)^(re|aw): ", "", mail.subject), [])
            yield Letter(
                ref=f"{number}@archive.example",
                sender=Party(mail.sender, names.get(mail.sender, "")),
                time=clock.now() - timedelta(days=mail.days_ago, minutes=200 - number),
                subject=mail.subject,
                body=mail.text,
                parents=tuple(earlier),
            )
            earlier.append(f"{number}@archive.example")

    def mail(self, request: EverydayRequest) -> EmailMessage:
        message = EmailMessage()
        message["From"], message["To"], message["Subject"] = self.asker, WORKER, request.subject
        message["Date"], message["Message-ID"] = format_datetime(clock.real_now()), make_msgid(domain="acme.example")
        message.set_content(request.text)
        return message


@asynccontextmanager
async def opened(company: Company, models: Models, extracting: ChatModel | None = None) -> AsyncIterator[LocalOrg]:
    """Yield an org in a temporary folder, in which the worker Wren has the company's archive."""
    with tempfile.TemporaryDirectory() as folder, closing(open_store(f"{folder}/catalog.db", all_kinds())) as store:
        org = LocalOrg(store, Path(folder), models)
        with closing(org.indexes):
            await org.found(OrgSpec(name="Acme", domain="acme.example", admin="ada@acme.example", trial=True), 1000)
            renewing = asyncio.create_task(org.keep_fresh())
            try:
                if extracting:
                    await org.set_model(extracting)
                await _populate(org, company)
                yield org
            finally:
                renewing.cancel()


async def _populate(org: LocalOrg, company: Company) -> None:
    asker, lead, *others = (each["email"] for each in company.people)
    masters = [{"email": f"{name.lower()}@acme.example", "name": name} for name in ("Mia", "Lee")]
    team = {"name": company.team, "leads": [lead], "members": [asker, *others]}
    admin = org.session()
    await admin.write(applying.apply, OrgFile.model_validate({"people": [*masters, *company.people], "teams": [team]}))
    batch = importing.Batch(space="archive", place=company.team, run="run", letters=list(company.letters()))
    await admin.write(importing.import_batch, batch)
    await org.extract()
    terms = {
        "name": "Wren",
        "email": WORKER,
        "purpose": "Answer questions",
        "places": [company.team],
        "master": masters[0]["email"],
        "backup": masters[1]["email"],
        "until": clock.now().date() + timedelta(days=365),
        "spend_limit": SPEND_LIMIT,
        "call_limit": 5000,
        "autonomy": "unattended",
    }
    await admin.write(spawning.spawn, spawning.WorkerSpec.model_validate(terms))
