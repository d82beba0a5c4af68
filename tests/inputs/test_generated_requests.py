"""Schemathesis makes requests from the OpenAPI document. Each gets an answer that the document describes."""

import errno
import random
import re
import socket
import subprocess
import traceback
from collections import Counter, defaultdict
from itertools import islice

import pytest
import requests
import schemathesis
from hypothesis import Phase, given
from schemathesis import GenerationMode
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from harness.office import DOCK, at
from journeyman.actors.remote import Remote
from journeyman.graph.records.org import Person
from journeyman.ops.cli.command import step
from journeyman.ops.doctor import mail
from journeyman.org.auth import credentials
from journeyman.settings import Settings
from tests.inputs import EFFORT, examples
from tests.org.routes import WORDS, everything

CHECKS = [checks.status_code_conformance, checks.content_type_conformance, checks.response_schema_conformance]
TIMES = ["0001-01-01", "9999-12-31", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "2030-01-01T00:00:00"]
NUMBERS = [-1, 2**63, 10**400, 1e308, 1e-320]
AWKWARD = {
    int: NUMBERS,
    float: NUMBERS,
    str: [
        "",
        " ",
        "\0",
        "a\r\nb",
        "é" * 5000,
        "../..",
        "http://[",
        "https://a.example:99999",
        "1e999999",
        "NaN",
        *TIMES,
    ],
}
ENDINGS = ("leave", "retire", "pause", "stop", "eras", "forget", "sign-out")


@pytest.fixture
def sealed(monkeypatch):
    """A generated host is never looked up or reached, and neither Git nor Ray is started."""

    def no_name(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    def no_way(*_, **__):
        raise OSError(errno.ENETUNREACH, "Network is unreachable")

    def no_program(*_, **__):
        raise FileNotFoundError(errno.ENOENT, "No such file or directory")

    async def no_actor(remote):
        raise remote._down()

    for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr", "getnameinfo"):
        monkeypatch.setattr(socket, name, no_name)
    for name in ("connect", "connect_ex", "sendto"):
        monkeypatch.setattr(socket.socket, name, no_way)
    monkeypatch.setattr(subprocess.Popen, "_execute_child", no_program)
    monkeypatch.setattr(Remote, "_find", no_actor)
    # No connector runs, so the doctor would wait minutes for its test message.
    monkeypatch.setattr(mail, "_within", lambda _, look: look())


def cases_of(operation):
    """Some that fit the schema at random, and some with one value at a bound, past it or of the wrong type."""
    found = []

    @examples(2, phases=[Phase.generate])
    @given(operation.as_strategy(GenerationMode.POSITIVE))
    def draw(case):
        found.append(case)

    if EFFORT > 1:
        draw()
    edges = operation.schema.iter_coverage_cases(
        operation, generation_modes=list(GenerationMode), generation_config=operation.schema.config.generation
    )
    edges = [case for case in islice(edges, 10 * EFFORT) if case.method.upper() == operation.method.upper()]
    return found + random.Random(operation.label).choices(edges, k=3 * EFFORT)


class Names:
    """A made-up name stops at "there is no such thing", short of the code that uses the other values."""

    def __init__(self, org, ids):
        self._known = WORDS | {"org": [org], "id": ids}
        self._answered = defaultdict(dict)
        self._dice = random.Random(0)

    def learn(self, area, value, name=""):
        if isinstance(value, dict | list):
            for key, each in value.items() if isinstance(value, dict) else ((name, each) for each in value):
                self.learn(area, each, key)
        elif isinstance(value, str) and value:
            self._answered[area, name][value] = self._answered["", name][value] = None

    def put_in(self, area, value, name=""):
        if isinstance(value, dict):
            return {key: self.put_in(area, each, key) for key, each in value.items()}
        if isinstance(value, list):
            return [self.put_in(area, each, name) for each in value]
        luck = self._dice.random()
        if luck < 0.12 and type(value) in AWKWARD:
            is_time = isinstance(value, str) and re.match(r"\d{4}-\d\d-", value)
            return self._dice.choice(TIMES if is_time else AWKWARD[type(value)])
        real = [*self._answered[area, name], *WORDS.get(name, ())] or self._known.get(name) or self._answered["", name]
        return self._dice.choice(list(real)) if real and isinstance(value, str) and luck < 0.9 else value

    def request_for(self, area, made):
        steps = {name: step(str(each)) for name, each in self.put_in(area, made.path_parameters or {}).items()}
        query, body = self.put_in(area, made.query), self.put_in(area, made.body)
        case = made.operation.Case(path_parameters=steps, query=query, body=body, media_type=made.media_type)
        parts = case.as_transport_kwargs("http://test")
        ready = requests.Request(**{name: parts[name] for name in parts.keys() & vars(requests.Request())}).prepare()
        headers = {name: value for name, value in ready.headers.items() if name.lower() == "content-type"}
        return ready.method, ready.url, headers, ready.body


def in_order(operation):
    """What makes things comes before what names them, and what ends them comes last."""
    ends = operation.method == "delete" or any(word in operation.path for word in ENDINGS)
    return ends, "{" in operation.path, operation.method != "post"


def signed_in(tx, person):
    """As they were at the start, since an earlier request may have seen them off or changed their powers."""
    now = tx.get(Person, person.id)
    tx.put(person.but(version=now.version if now else 0))
    return credentials.issue(tx, "sign-in", person.id, credentials.SIGN_IN_LIFETIME)


async def test_no_request_breaks_the_server_or_gets_an_undescribed_answer(firm, front, sealed):
    await firm.exchange("bo", DOCK)
    of_each_kind = {type(record): id for id, record in (await firm.catalog.read(everything))[0].items()}
    names = Names(firm.catalog.org, list(of_each_kind.values()))
    front.service.settings = Settings(call_rate=10**6, failed_sign_in_rate=10**6)
    schema = schemathesis.openapi.from_dict(front.app.openapi(), config=schemathesis.Config())
    schema.config.generation.update(with_security_parameters=False)
    operations = sorted((each.ok() for each in schema.get_all_operations()), key=in_order)
    [ada], [cy] = [await firm.records(Person, email=at(name)) for name in ("ada", "cy")]
    faults, statuses, reached = {}, Counter(), set()

    for operation in operations:
        area = re.sub(r"^/(api/v1|scim/v2)", "", operation.path).split("/")[1]
        if operation.path.startswith("/scim/"):
            admin = await firm.catalog.write(credentials.issue, "scim", "scim", None)
        else:
            admin = await (front.operator() if operation.tags == ["operator"] else firm.catalog.write(signed_in, ada))
        tokens = {"nobody": None, "member": await firm.catalog.write(signed_in, cy), "admin": admin}
        for number, case in enumerate(cases_of(operation)):
            method, url, headers, body = names.request_for(area, case)
            for caller in tokens if number % 3 == 0 else ["admin"]:
                shown = {"Authorization": f"Bearer {tokens[caller]}"} if tokens[caller] else {}
                try:
                    response = await front.http.request(method, url, headers=headers | shown, content=body)
                    statuses[caller, response.status_code] += 1
                    case.validate_response(response, CHECKS)
                except (Exception, FailureGroup) as error:  # noqa: BLE001 - all are listed at the end
                    why = "".join(traceback.format_exception(error, limit=-3, chain=False))[-900:]
                    faults.setdefault((operation.label, type(error)), f"{caller}: {url:.200} {body!r:.400}\n{why}")
                    continue
                if response.is_success:
                    reached.add(operation.label)
                    names.learn(area, response.json() if response.content else None)

    print(f"{len(operations)} operations, {len(reached)} with a success, {statuses.total()} requests: {statuses}")
    assert not faults, "\n\n".join(f"{label} as {fault}" for (label, _), fault in faults.items())
    assert len(reached) > len(operations) / 3 and statuses["member", 403] and statuses["nobody", 401]
