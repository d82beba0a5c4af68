"""The console over an office, without a browser."""

import pytest

from harness.office import at
from harness.visitor import Visitor
from journeyman.org.auth import console_links


@pytest.fixture
def visit(front):
    """Signs someone in by a link. Without a name, it is a trial's visitor, who can view it as anyone."""

    async def sign_in(name=None, **options):
        visitor = Visitor(front, **options)
        if name:
            link = (await front.ok(await front.token(at(name)), "POST", "/console-link"))["url"]
            token = link.partition("token=")[2]
        else:
            token = (await front.office.do(console_links.issue)).token
        await visitor.open(f"/enter?token={token}")
        await visitor.post("/enter", token=token)
        return visitor

    return sign_in
