"""Mail in to reply out on each engine, round trips to Neo4j, replies a second, and a pause under load."""

import asyncio
import time
from contextlib import AsyncExitStack

from benchmarks.speed import model_runs
from benchmarks.speed.bench import Api, ms, say, settle, timed
from benchmarks.speed.post import Mailer, exchanges, round_trips
from benchmarks.speed.trips import counting_relay
from harness.server import until

WORKERS, EACH, WARMING, ASKED, COUNTED, WAKINGS, PAUSES = 20, 4, 15, 30, 10, 3, 100


def furnished(bench, server):
    """Returns questions on what the project Build knows."""
    bench.staff(server, {"Build": [f"p{number}" for number in range(WORKERS)]})
    bench.take_in(server, "Build", bench.talk["turns"])
    server.spawn("wren")
    settle(server)
    return bench.questions


def measure(bench):
    with bench.served(idle_seconds=3600) as server:
        questions = furnished(bench, server)
        echoed = asyncio.run(beside_an_echo_bot(server, questions[:ASKED]))
        say("an echo bot", ms=ms(echoed), p95_ms=ms(echoed, 95))
        on_sqlite = replies(server, "SQLite", questions)
        say("SQLite: a reply from a worker that is asleep", ms=ms(wakings(server, questions[:WAKINGS])))
        under_load(server, "SQLite", questions)
    with bench.neo4j() as store, bench.served(idle_seconds=3600, **store) as server:
        on_neo4j = replies(server, "Neo4j", furnished(bench, server))
        say("apart from the models", ms_more_than_echo=on_sqlite - ms(echoed), neo4j_times=on_neo4j / on_sqlite)
        server.stop()
        with counting_relay(store["store"]) as relay:
            server.env["JOURNEYMAN_STORE"] = relay.url
            count_trips(server.start(), relay, questions)
            server.stop()
        server.env["JOURNEYMAN_STORE"] = store["store"]
        under_load(server.start(), "Neo4j", questions)


def replies(server, engine, questions):
    """Returns the median milliseconds of a reply in which no model was at work on it."""
    spans = asyncio.run(exchanges(server, "p0", "wren", questions[: WARMING + ASKED]))[WARMING:]
    [memory] = server.actors("memory")
    runs = [run for run in model_runs.since(server, spans[0][0]) if run.pid == memory["pid"]]
    whole = [end - start for start, end in spans]
    own = [end - start - model_runs.seconds_within(runs, start, end) for start, end in spans]
    say(f"{engine}: a reply", ms=ms(whole), p95_ms=ms(whole, 95), ms_apart_from_the_models=ms(own))
    return ms(own)


def count_trips(server, relay, questions):
    """Counts all that every process sends from one mail to the next, so also what follows the reply."""
    asyncio.run(round_trips(server, "p1", "wren", questions[:5]))
    settle(server)
    before = relay.trips
    seconds, _ = timed(asyncio.run, round_trips(server, "p1", "wren", questions[5 : 5 + COUNTED]))
    after = relay.trips
    time.sleep(seconds)
    say("Neo4j: round trips", for_a_reply=(after - before) / COUNTED, in_as_long_idle=(relay.trips - after) / COUNTED)


def wakings(server, questions):
    times = []
    for question in questions:
        for act in ("pause", "resume"):
            server.run("worker", act, "wren")
        until(lambda: not server.actors("worker"))
        time.sleep(2)
        times += asyncio.run(round_trips(server, "p0", "wren", [question]))
    return times


def under_load(server, engine, questions):
    for number in range(WORKERS):
        server.spawn(f"w{number}")
    asyncio.run(flood(server, questions[:1] * WORKERS))
    settle(server)
    seconds, _ = timed(asyncio.run, flood(server, questions[: WORKERS * EACH]))
    say(f"{engine}: {WORKERS} busy workers", replies_a_second=WORKERS * EACH / seconds)
    paused = asyncio.run(pauses(server, questions))
    say(f"{engine}: a pause under full load", ms=ms(paused), p99_ms=ms(paused, 99))


async def beside_an_echo_bot(server, questions):
    async with Mailer.of(server, "echo") as bot:
        echoing = asyncio.create_task(bot.echo())
        times = await round_trips(server, "p0", "echo", questions, pause=0.05)
        echoing.cancel()
        return times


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
