"""Counts the tokens of a chat model's call, for its cost."""

from typing import NamedTuple

_TEMPLATE_TOKENS = 200


class Tokens(NamedTuple):
    read: int
    written: int


def most_tokens(prompt: str, longest: int) -> Tokens:
    """Return the most tokens that a call can use. No tokenizer makes more tokens than there are bytes."""
    return Tokens(len(prompt.encode()) + _TEMPLATE_TOKENS, longest)
