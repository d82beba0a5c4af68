"""One module or package for each platform, whose `PLATFORM` is its class. Start with `git.py`, the smallest."""

import importlib
import pkgutil
from typing import Any

from journeyman.connectors.feeds.platform import Platform
from journeyman.outcomes import Refused


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def named(name: str) -> type[Platform[Any]]:
    if name not in names():
        raise Refused("bad-input", f"There is no platform {name!r}.", f"Use one of: {', '.join(names())}.")
    platform: type[Platform[Any]] = importlib.import_module(f"{__name__}.{name}").PLATFORM
    return platform
