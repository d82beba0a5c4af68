"""What is particular to Bitbucket."""

import pytest

from harness.office import at
from journeyman.graph.records.feeds import Circle
from journeyman.graph.records.knowledge import Record


@pytest.fixture
def rig(rig_for):
    return rig_for("bitbucket")


async def test_each_missing_scope_is_named(rig):
    for withheld, said in (
        ("/members", "read:workspace"),
        ("/pullrequests", "read:pullrequest"),
        ("/permissions", "admin"),
    ):
        rig.bench.withheld = [withheld]
        with pytest.raises(AssertionError, match=f"lacks {said}"):
            await rig.add()


async def test_an_api_token_reads_documents_and_closed_pull_requests_without_pending_comments(rig):
    bitbucket = rig.bench
    bitbucket.secret = f"{at('ada')}:t0ken"
    bitbucket.repository.add("alpaca")
    pull = bitbucket.add("bison", state="DECLINED", summary={"raw": "camel"})
    bitbucket.comment(pull, "dingo", pending=True)
    bitbucket.comment(pull, "egret", by="lint")
    await (await rig.add()).sync()
    assert [await rig.holds(word) for word in ("alpaca", "bison", "camel", "dingo", "egret")] == [1, 1, 1, 0, 0]
    [status] = [each for each in await rig.office.records(Record) if "declined" in each.statement]
    assert (status.kind, status.closed) == ("status", True)


async def test_an_unnamed_address_stays_unknown_and_a_webhook_brings_a_deletion(rig):
    pull = rig.bench.add("The alpaca has come.")
    rig.bench.readers.append("di")
    await (await rig.add()).sync()
    [circle] = await rig.office.records(Circle)
    assert (circle.readers, circle.unknown) == ((at("bo"), at("cy")), ("di#u-di",))
    rig.bench.delete(pull)
    await rig.connector.hear(rig.bench.hook(rig.hook_secret, "pullrequest:comment_deleted", pullrequest={"id": pull}))
    await rig.connector.follow_hints()
    assert await rig.holds("alpaca") == 0
