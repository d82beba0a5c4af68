"""Running loops side by side."""

import asyncio
from collections.abc import Awaitable


async def first_to_end(*loops: Awaitable[object]) -> None:
    """Run loops until one returns or raises, and cancel the others. Its error is raised as it is, in no group."""
    tasks = [asyncio.ensure_future(loop) for loop in loops]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
