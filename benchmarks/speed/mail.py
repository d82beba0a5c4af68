"""Mail in to reply out, replies a second, and a pause under load."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

from benchmarks.speed.bench import Api, ms, say, settle, timed
from benchmarks.speed.post import Mailer, round_trips
from harness.server import until

WORKERS, EACH, ASKED, WAKINGS, PAUSES = 20, 15, 60, 8, 100


def furnished(bench, server):
    """Returns questions on what the project Build knows."""
    talk = next(iter(bench.talks.values()))
    bench.staff(server, {"Build": [f"p{number}" for number in range(WORKERS)]})
    bench.take_in(server, "Build", talk["turns"])
    server.spawn("wren")
    settle(server)
    return [case["question"] for case in talk["questions"]]


def measure(bench, engine="sqlite"):
    with bench.served(engine, idle_seconds=3600) as server:
        questions = furnished(bench, server)
        echoed = asyncio.run(beside_an_echo_bot(server, questions[:ASKED]))
        say("an echo bot", median_ms=ms(echoed), p95_ms=ms(echoed, 95))
        awake = asyncio.run(round_trips(server, "p0", "wren", questions[: ASKED + 5]))[5:]
        say("a worker that is awake", median_ms=ms(awake), p95_ms=ms(awake, 95))
        asleep = []
        for question in questions[ASKED + 5 :][:WAKINGS]:
            for act in ("pause", "resume"):
                server.run("worker", act, "wren")
            until(lambda: not server.actors("worker"))
            time.sleep(2)
            asleep += asyncio.run(round_trips(server, "p0", "wren", [question]))
        say("a worker that is asleep", median_ms=ms(asleep))
        for number in range(WORKERS):
            server.spawn(f"w{number}")
        asyncio.run(flood(server, questions[:1] * WORKERS))
        settle(server)
        every = [case["question"] for talk in bench.talks.values() for case in talk["questions"]]
        load = (questions * 5)[: WORKERS * EACH]
        say("`ask` alone, four at a time", a_second=ask_rate(server, load))
        say(
            f"{WORKERS} busy workers", replies_a_second=round(len(load) / timed(asyncio.run, flood(server, load))[0], 1)
        )
        paused = asyncio.run(pauses(server, every))
        say("a pause under full load", median_ms=ms(paused), p99_ms=ms(paused, 99))


async def beside_an_echo_bot(server, questions):
    async with Mailer.of(server, "echo") as bot:
        echoing = asyncio.create_task(bot.echo())
        times = await round_trips(server, "p0", "echo", questions, pause=0.05)
        echoing.cancel()
        return times


def ask_rate(server, questions):
    def ask(api, own):
        for question in own:
            api.post("/ask", question=question)

    apis = [Api(server, f"p{number}") for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        seconds, _ = timed(lambda: list(pool.map(ask, apis, [questions[number::4] for number in range(4)])))
    return round(len(questions) / seconds, 1)


async def flood(server, questions):
    async def converse(person, number):
        own, answered = questions[number::WORKERS], 0
        for question in own:
            await person.write(f"w{number}", question)
        while answered < len(own):
            answered += len(await person.arrivals(600))

    async with AsyncExitStack() as stack:
        people = [await stack.enter_async_context(Mailer.of(server, f"p{number}")) for number in range(WORKERS)]
        await asyncio.gather(*map(converse, people, range(WORKERS)))


async def pauses(server, questions):
    """Each is of a worker that has mail waiting, while all the others work."""
    async with Mailer.of(server, "p0") as person:
        for number, question in enumerate(questions * 2):
            await person.write(f"w{number % WORKERS}", question)
    admin, times = Api(server), []
    for number in range(PAUSES):
        times.append(timed(admin.post, f"/workers/w{number % WORKERS}/pause")[0])
        admin.post(f"/workers/w{number % WORKERS}/resume")
        await asyncio.sleep(0.3)
    assert server.run("mail", "inbox", "--state", "waiting")["messages"], "The load ended too soon."
    return times
