"""The typed records that the catalog holds, one module for each subject. Start with `org.py` and `memory.py`."""

import importlib
import pkgutil
from functools import cache
from types import ModuleType

from journeyman.graph.store import Node


def all_kinds() -> list[type[Node]]:
    """List every kind of record in this package, for an engine to index."""
    return [
        kind
        for module in _modules()
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, Node) and kind.__module__ == module.__name__
    ]


def all_link_types() -> list[str]:
    """List every link type. Each is declared in this package, as a constant that holds its own name."""
    return sorted({name for module in _modules() for name, value in vars(module).items() if value == name})


@cache
def _modules() -> list[ModuleType]:
    return [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
