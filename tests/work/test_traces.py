"""Each reply's trace, who may see it, and its spans."""

import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from harness.agent_scripts import TRAIN, thinking
from harness.office import DOCK, at
from harness.services.chat import use
from journeyman.graph.records.conversations import Conversation
from journeyman.graph.records.jobs import Step
from journeyman.graph.records.memory import Source
from journeyman.mailbox.conversations import transcripts
from journeyman.memory.erasure import forgetting
from journeyman.work.gate.gate import Gate
from journeyman.work.gate.spans import SpanExporter

__all__ = ["thinking"]

CITED = "It leaves from platform 47B. [1]"


async def traces(office, person):
    """The trace of each reply that a person may see."""
    listed = await office.do(transcripts.listing, 10, by=person)
    shown = [await office.do(transcripts.show, each.id, by=person) for each in listed]
    return [turn.trace for each in shown for turn in each.turns if turn.by_worker]


async def test_a_quoted_answer_shows_what_was_searched_and_read(firm):
    await firm.exchange("bo", TRAIN)
    [[step]] = await traces(firm, "bo")
    [source] = await firm.records(Source, space="sp_ops")
    assert (step.kind, step.asked, step.verdict, step.sources) == ("search", TRAIN, "answered", (source.id,))
    assert await traces(firm, "cy") == await traces(firm, "mia") == []


async def test_a_models_reply_shows_each_call_with_its_verdict_tokens_and_cost(thinking, scripted):
    scripted.follow(use("calculate", expression="977 * 31"), "It leaves from platform 9. [1]", CITED)
    await thinking.exchange("bo", TRAIN)
    [trace] = await traces(thinking, "bo")
    assert [(each.kind, each.name, each.verdict.partition(" ")[0]) for each in trace] == [
        ("ability", "search", "done"),
        ("model", "scripted", "done"),
        ("tool", "calculate", "refused"),
        ("model", "scripted", "done"),
        ("check", "grounding", "failed"),
        ("model", "scripted", "done"),
        ("check", "grounding", "passed"),
    ]
    assert (trace[1].tokens_read, trace[1].tokens_written) == (1000, 100)
    assert sum(each.cost for each in trace) == Decimal("0.003")


async def test_someone_on_copy_learns_nothing_of_what_was_found_for_the_asker_alone(firm):
    await firm.exchange("bo", DOCK, Cc=at("cy"))
    [source] = await firm.records(Source, space="sp_harbour")
    [trace] = await traces(firm, "cy")
    assert [(each.verdict, each.sources, each.private) for each in trace] == [("empty", (), False)]
    assert source.id in [id for trace in await traces(firm, "bo") for each in trace for id in each.sources]


async def test_erasing_a_source_ends_the_traces_that_read_it(thinking, scripted):
    scripted.follow(use("search", query="platform 47B"), CITED)
    await thinking.exchange("bo", TRAIN)
    assert [each for each in await thinking.records(Step) if each.name == "trace" and "47B" in each.result]
    [source] = await thinking.records(Source, space="sp_ops")
    await thinking.catalog.write(forgetting.forget, [source.id], "test")
    assert await thinking.records(Conversation)
    assert [each.result for each in await thinking.records(Step) if each.name == "trace"] == [""]


@pytest.fixture
def collector():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.posted.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posted = []
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        yield server
        server.shutdown()


async def test_spans_go_to_the_collector_without_content(thinking, scripted, collector):
    spans = SpanExporter(f"http://127.0.0.1:{collector.server_port}")
    policy = thinking.gate.workers._shared.credential
    thinking.gate = Gate(policy, thinking.store, thinking.memory, 60, thinking.chat_model, spans=spans)
    scripted.follow("It leaves from platform Zanzibar. [1]", use("reply", text=CITED, outcome="answered"))
    await thinking.exchange("bo", TRAIN)
    spans.close()
    [(path, body)] = collector.posted
    *steps, whole = ExportTraceServiceRequest.FromString(body).resource_spans[0].scope_spans[0].spans
    assert (path, whole.name, {each.parent_span_id for each in steps}) == ("/v1/traces", "reply", {whole.span_id})
    assert [each.name for each in steps] == ["ability search", *["model scripted", "check grounding"] * 2]
    assert {each.key: each.value.int_value for each in steps[1].attributes}["gen_ai.usage.input_tokens"] == 1000
    assert not [word for word in (b"train", b"platform", b"Zanzibar", b"bo@") if word in body]
