"""Harbourline, a warehouse firm with two clients: its people, and what they wrote to each other."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import yaml

from journeyman import clock
from journeyman.ops.client.client import Client
from journeyman.ops.client.org_files import read_org_file
from journeyman.org.server.founding import OrgSpec

DOMAIN = "harbourline.example"
ORG_SPEC = OrgSpec(name="Harbourline", domain=DOMAIN, admin=f"ada@{DOMAIN}", trial=True)
_HERE = Path(__file__).parent


def at(name: str) -> str:
    """Return a colleague's address from their name. An outsider is named by a whole address."""
    return name if "@" in name else f"{name}@{DOMAIN}"


def data(file: str) -> Any:
    return yaml.safe_load((_HERE / file).read_text("utf-8"))


def staff(api: Client) -> None:
    api.post("/apply", **read_org_file(_HERE / "company.yaml").model_dump(mode="json"))


class Threads:
    """The company's threads, imported as the days pass, so that no answer rests on what was not yet written."""

    def __init__(self, api: Client) -> None:
        self._api = api
        self._spaces = data("threads.yaml")
        self._imported_until = float("inf")

    def import_until(self, days_ago: int) -> None:
        for name, space in self._spaces.items():
            letters = [
                _letter(subject, number, days, author, text)
                for subject, messages in space["threads"].items()
                for number, (days, author, text) in enumerate(messages)
                if days_ago < days <= self._imported_until
            ]
            if letters:
                self._api.post("/imports", space=name, place=space["place"], run="demo", letters=letters)
        self._imported_until = days_ago


def _letter(subject: str, number: int, days_ago: int, author: str, text: str) -> dict[str, Any]:
    return {
        "ref": str(number),
        "thread": subject,
        "subject": subject,
        "sender": [at(author), ""],
        "time": (clock.real_now() - timedelta(days=days_ago, minutes=-number)).isoformat(),
        "body": text,
        "is_mail": False,
    }
