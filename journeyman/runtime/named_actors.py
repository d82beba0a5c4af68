"""Ending actors through Ray, whichever replica started them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import ray
from anyio import to_thread
from ray.exceptions import RayActorError

from journeyman.actors.remote import NAMESPACE
from journeyman.runtime.wanted_actors import answers_to

R = TypeVar("R")


async def end(name: str) -> None:
    await asyncio.gather(*(_end(each) for each in await _names() if answers_to(each, name)))


async def end_all() -> None:
    await asyncio.gather(*map(_end, await _names()))


async def kill(handle: Any) -> None:
    """Kill an actor, and return once it no longer answers."""
    await ask_ray(ray.kill, handle)
    with suppress(RayActorError):
        while True:
            await handle.pid.remote()


async def ask_ray(call: Callable[..., R], *args: object) -> R:
    """Call Ray in a thread that can be abandoned, since with the head gone it blocks for a minute."""
    return await to_thread.run_sync(call, *args, abandon_on_cancel=True)


async def _names() -> list[str]:
    return list(await ask_ray(ray.util.list_named_actors))


async def _end(name: str) -> None:
    try:
        handle = await ask_ray(ray.get_actor, name, NAMESPACE)
    except ValueError:  # it has ended meanwhile
        return
    await kill(handle)
