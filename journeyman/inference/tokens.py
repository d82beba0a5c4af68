"""Counts the tokens of a chat model's call, and works out its cost."""

import math
from typing import NamedTuple

from journeyman.settings import ChatModel

_TEMPLATE_TOKENS = 200


class Tokens(NamedTuple):
    read: int
    """The whole prompt, with what was cached or stored."""
    written: int
    """With its reasoning."""
    cached: int = 0
    """Of those read, how many came from the provider's cache."""
    stored: int = 0
    """Of those read, how many were put in that cache."""


def most_tokens(prompt: str, longest: int) -> Tokens:
    """Return the most tokens that a call can use. No tokenizer makes more tokens than there are bytes."""
    return Tokens(len(prompt.encode()) + _TEMPLATE_TOKENS, longest)


def cost_of(model: ChatModel, used: Tokens) -> int:
    """Return a call's cost in millionths of a US dollar."""
    cached = model.input_price if model.cached_price is None else model.cached_price
    stored = model.input_price if model.cache_write_price is None else model.cache_write_price
    fresh = max(used.read - used.cached - used.stored, 0)
    read = fresh * model.input_price + used.cached * cached + used.stored * stored
    return math.ceil(read + used.written * model.output_price)


def highest_cost(model: ChatModel, most: Tokens) -> int:
    """Return the most that a call can cost, whatever the cache does with its prompt."""
    ways = (most, most._replace(cached=most.read), most._replace(stored=most.read))
    return max(cost_of(model, each) for each in ways)
