"""Ending actors through Ray, whichever replica started them."""

import asyncio
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import RayActorError

from journeyman.actors.remote import NAMESPACE, ask_ray
from journeyman.runtime.wanted_actors import answers_to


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


async def _names() -> list[str]:
    return list(await ask_ray(ray.util.list_named_actors))


async def _end(name: str) -> None:
    try:
        handle = await ask_ray(ray.get_actor, name, NAMESPACE)
    except ValueError:  # it has ended meanwhile
        return
    await kill(handle)
