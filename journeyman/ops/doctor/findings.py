"""What the doctor reports."""

from typing import Literal

from journeyman.graph.records.values import Value
from journeyman.outcomes import Refused, Unavailable


class Finding(Value):
    part: str
    state: Literal["ok", "failed", "untested"]
    detail: str
    mend: str = ""


class DoctorReport(Value):
    healthy: bool
    checks: list[Finding]


def ok(part: str, detail: str) -> Finding:
    return Finding(part=part, state="ok", detail=detail)


def untested(part: str, detail: str, mend: str) -> Finding:
    return Finding(part=part, state="untested", detail=detail, mend=mend)


def failed(part: str, cause: str | Refused | Unavailable, mend: str = "") -> Finding:
    """Report a failed part. A refusal brings its own remedy."""
    if isinstance(cause, Refused):
        return Finding(part=part, state="failed", detail=cause.message, mend=cause.instead)
    return Finding(part=part, state="failed", detail=str(cause), mend=mend)


def report(checks: list[Finding]) -> DoctorReport:
    return DoctorReport(healthy=all(each.state != "failed" for each in checks), checks=checks)
