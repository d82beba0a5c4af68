"""Templates, and how they write times, money and sentences. All that they are given is escaped."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.ops.console import cookies, remedies
from journeyman.ops.console.forms import Mistake

STATIC = Path(__file__).parent / "static"


def render(request: Request, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    mistake: Mistake | None = request.scope.get("mistake")
    query = request.query_params

    def here_with(**changes: object) -> str:
        kept = {name: value for name, value in {**query, **changes}.items() if value not in (None, "")}
        return request.url.path + (f"?{urlencode(kept)}" if kept else "")

    shared = {
        "viewer": None,
        "path": request.url.path,
        "query": query,
        "here_with": here_with,
        "form_token": cookies.form_token(request),
        "mistake": mistake,
        "said": cookies.read(request, "said"),
    }
    page = _environment().get_template(f"{template}.html").render(shared | context)
    response = HTMLResponse(page, mistake.status if mistake else status)
    if shared["said"] and "HX-Request" not in request.headers:
        cookies.write(request, response, "said", "")
    return response


def _day(moment: date) -> Markup:
    return Markup('<time datetime="{}">{} {:%b %Y}</time>').format(moment.isoformat(), moment.day, moment)


def _moment(moment: datetime) -> Markup:
    utc = moment.astimezone(UTC)
    return Markup('<time datetime="{}">{} {:%b %Y, %H:%M} UTC</time>').format(moment.isoformat(), utc.day, utc)


def _from_now(moment: datetime) -> Markup:
    seconds = (moment - clock.now()).total_seconds()
    units = ((86400, "day"), (3600, "hour"), (60, "minute"))
    span = next((_count(round(abs(seconds) / size), unit) for size, unit in units if abs(seconds) >= size), None)
    words = "just now" if span is None else f"in {span}" if seconds > 0 else f"{span} ago"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(
        moment.isoformat(), _moment(moment).striptags(), words
    )


def _money(dollars: Decimal) -> str:
    return "under $0.01" if 0 < dollars < Decimal("0.005") else f"${dollars:,.2f}"


def _count(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def _sentence(text: str) -> Markup:
    """Render one of the product's own messages, with its backticked commands as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(remedies.reworded(text))))


@cache
def _asset(name: str) -> str:
    return f"/static/{name}?{stable_id('v', (STATIC / name).read_text('utf-8'))[:10]}"


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(day=_day, moment=_moment, from_now=_from_now, money=_money, counted=_count)
    environment.filters.update(sentence=_sentence, duration=clock.duration)
    environment.globals.update(asset=_asset, now=clock.now)
    return environment
