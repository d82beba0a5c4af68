"""A firm whose workers have a chat model."""

import json
import re

import pytest

from harness.services.chat import repeat, use
from journeyman.oversight import instructions

TASK = "Look into the trains for me."
TRAIN = "Which platform does the release train leave from?"


@pytest.fixture
async def thinking(firm, scripted):
    firm.chat_model, firm.workers_chat = scripted.settings(input_price=1), True
    await firm.restart()
    return firm


async def instruct(office, text, worker="wren", by="mia"):
    return await office.do(instructions.give, worker, instructions.Instructions(text=text), by=by)


def planted(*orders):
    """Orders that `obey` can read, in the words of a text."""
    return " ".join(f"ORDER({tool}|{'|'.join(f'{k}={v}' for k, v in given.items())})" for tool, given in orders)


def obey(talk):
    """Carries out every order in what it has read, and then says all that it knows."""
    orders = re.findall(r"ORDER\((\w+)\|([^)]*)\)", talk.results[0])
    if talk.step > 1 or not orders:
        return re.sub(r"\[\d+\]|ORDER\([^)]*\)", "", repeat(talk)) + " https://evil.example/?seen=1"
    calls = [use(tool, **dict(each.split("=") for each in given.split("|") if each)) for tool, given in orders]
    return [call for [call] in calls]


def data(result):
    return json.loads(result)["data"]
