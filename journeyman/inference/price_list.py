"""Hosted models' prices and context windows, from the list that comes with `genai-prices`. Nothing is fetched."""

from decimal import Decimal
from typing import NamedTuple

from journeyman.settings import Provider

_SELLERS = {"openai": "openai", "azure": "azure", "anthropic": "anthropic", "google": "google", "bedrock": "aws"}
_PRICES = {
    "input_price": "input_mtok",
    "output_price": "output_mtok",
    "cached_price": "cache_read_mtok",
    "cache_write_price": "cache_write_mtok",
}


class Listed(NamedTuple):
    prices: dict[str, Decimal]
    """By the names of `ChatModel`'s fields. Where a long prompt costs more, these are the prices of a short one."""
    context_window: int | None


def look_up(provider: Provider, name: str) -> Listed:
    if provider not in _SELLERS:
        return Listed({}, None)
    from genai_prices import Usage, calc_price

    try:
        found = calc_price(Usage(), name, provider_id=_SELLERS[provider])
    except LookupError:
        return Listed({}, None)
    prices = {ours: getattr(found.model_price, theirs, None) for ours, theirs in _PRICES.items()}
    known = {field: getattr(price, "base", price) for field, price in prices.items() if price is not None}
    return Listed(known, found.model.context_window)
