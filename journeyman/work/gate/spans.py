"""Exports each reply's trace as OpenTelemetry spans, with none of its content."""

from collections.abc import Sequence

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import set_span_in_context

from journeyman.graph.records.traces import TraceStep

NANOSECONDS = 10**9
Attributes = dict[str, str | int | float]


class SpanExporter:
    def __init__(self, endpoint: str) -> None:
        # It isn't made the process's provider, so that no library's spans, which may hold content, go along.
        self._provider = TracerProvider(resource=Resource({"service.name": "journeyman"}))
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{endpoint.rstrip('/')}/v1/traces")))
        self._tracer = self._provider.get_tracer("journeyman")

    def export(self, org: str, request: str, trace: Sequence[TraceStep]) -> None:
        """Queue one span for the reply, and one within it for each step. Another thread sends them."""
        if not trace:
            return
        about = {"journeyman.org": org, "journeyman.request": request}
        whole = self._tracer.start_span("reply", Context(), attributes=about, start_time=min(map(_start, trace)))
        for step in trace:
            name, within = f"{step.kind} {step.name}".strip(), set_span_in_context(whole)
            self._tracer.start_span(name, within, attributes=_attributes(step), start_time=_start(step)).end(_end(step))
        whole.end(max(map(_end, trace)))

    def close(self) -> None:
        """Send what is still queued."""
        self._provider.shutdown()


def _attributes(step: TraceStep) -> Attributes:
    common: Attributes = {"journeyman.verdict": step.verdict, "journeyman.sources": len(step.sources)}
    usage: Attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": step.name,
        "gen_ai.usage.input_tokens": step.tokens_read,
        "gen_ai.usage.cache_read.input_tokens": step.tokens_cached,
        "gen_ai.usage.output_tokens": step.tokens_written,
        "journeyman.cost": float(step.cost),
    }
    return common | usage if step.kind == "model" else common


def _start(step: TraceStep) -> int:
    return int(step.began.timestamp() * NANOSECONDS)


def _end(step: TraceStep) -> int:
    return _start(step) + int(step.seconds * NANOSECONDS)
