"""What every command shares: `--json`, `--as`, and exit statuses."""

import inspect
import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Annotated, Any, TypeVar
from urllib.parse import quote

import typer
from typer.core import TyperCommand

from journeyman.ops.cli.display import printable
from journeyman.ops.server.home import Home
from journeyman.outcomes import REFUSED, UNAVAILABLE, Refused, Unavailable

if TYPE_CHECKING:
    from journeyman.ops.client.client import Client


F = TypeVar("F", bound=Callable[..., None])
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what it would do, and change nothing.")]
Yes = Annotated[bool, typer.Option("--yes", help="Don't ask first.")]
_JSON = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
_AS = Annotated[str | None, typer.Option("--as", metavar="EMAIL", help="In a trial: act as this person.")]


@dataclass
class Cli:
    as_json: bool
    acting_as: str | None

    @cached_property
    def api(self) -> "Client":
        from journeyman.ops.client.client import Client

        return Client.of(Home.in_use(), self.acting_as)

    def show(self, result: Any, for_people: str | Callable[[Any], str]) -> None:
        if self.as_json:
            print(json.dumps(result))
        else:
            print(printable(for_people if isinstance(for_people, str) else for_people(result)))

    def act(
        self, method: str, path: str, dry_run: bool, for_people: str | Callable[[Any], str], /, **request: Any
    ) -> None:
        """Call a route that takes `dry_run`, and show its result or its preview."""
        result = (self.api.preview if dry_run else self.api.send)(method, path, **request)
        self.show(result, "\n".join([*result["lines"], "Nothing was changed."]) if dry_run else for_people)

    def ask_first(self, question: str, method: str, path: str, /, **request: Any) -> None:
        """At a terminal, show a route's preview and go on only after a yes. An empty preview needs none."""
        if self.can_ask and (lines := self.api.preview(method, path, **request)["lines"]):
            print(printable("\n".join(lines)), file=sys.stderr)
            typer.confirm(question, abort=True, err=True)

    @property
    def can_ask(self) -> bool:
        return sys.stdin.isatty() and not self.as_json


class NamesAllMissing(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Parse the arguments, and name all that are missing, where Typer would stop at the first."""
        typed = list(args)
        try:
            return super().parse_args(ctx, args)
        except typer.BadParameter as fault:
            given, _, _ = self.make_parser(ctx).parse_args(typed)
            missing: list[Any] = [p for p in self.params if p.required and given.get(p.name or "") in (None, ())]
            if len(missing) > 1 and fault.param in missing:
                ctx.fail(f"Missing {', '.join(each.get_error_hint() for each in missing)}.")
            raise


def group(about: str) -> typer.Typer:
    return typer.Typer(
        help=about, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


def command(app: typer.Typer, name: str) -> Callable[[F], F]:
    """Register a command, whose first parameter is a `Cli`."""

    def register(function: F) -> F:
        # Left to itself, a group's list cuts a long first sentence short.
        first_sentence = re.split(r"(?<=\.)\s", inspect.getdoc(function) or "", maxsplit=1)[0]
        app.command(name, cls=NamesAllMissing, short_help=first_sentence)(with_shared_options(function))
        return function

    return register


def with_shared_options(function: Callable[..., None]) -> Callable[..., None]:
    @wraps(function)
    def run(*, as_json: bool, acting_as: str | None, **arguments: Any) -> None:
        try:
            function(Cli(as_json, acting_as), **arguments)
        except Refused as refusal:
            fields = {"rule": refusal.rule, "message": refusal.message, "instead": refusal.instead}
            _fail(as_json, {"outcome": "refused", **fields}, f"Refused ({refusal.rule}): {refusal}", REFUSED)
        except Unavailable as outage:
            result = {"outcome": "unavailable", "ready": False, "message": str(outage)}
            _fail(as_json, result, f"Unavailable: {outage}", UNAVAILABLE)

    by_name = inspect.Parameter.KEYWORD_ONLY
    parameters = [each.replace(kind=by_name) for each in list(inspect.signature(function).parameters.values())[1:]]
    parameters.append(inspect.Parameter("as_json", by_name, default=False, annotation=_JSON))
    parameters.append(inspect.Parameter("acting_as", by_name, default=None, annotation=_AS))
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def step(name: str) -> str:
    """Quote a name as one step of a URL's path."""
    return quote(name, safe="", errors="replace").replace(".", "%2E") or "-"


def _fail(as_json: bool, result: dict[str, Any], words: str, status: int) -> None:
    print(json.dumps(result) if as_json else printable(words), file=sys.stdout if as_json else sys.stderr)
    raise typer.Exit(status)
