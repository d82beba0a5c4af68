"""From 10,000 to 100,000 sources, in 100 projects: for a reader of one of them, and for a reader of all."""

from benchmarks.speed.bench import Api, megabytes, ms, say, settle, timed
from harness.server import until

PROJECTS, SIZES, QUESTIONS = 100, (10_000, 100_000), 200


def measure(bench):
    questions = [
        case["question"] for talk in bench.talks.values() for case in talk["questions"][: QUESTIONS // len(bench.talks)]
    ]
    with bench.served(idle_seconds=3600) as server:
        bench.staff(server, {f"p{number}": ["all", *["one"] * (number == 0)] for number in range(PROJECTS)})
        apis = {"1%": Api(server, "one"), "all": Api(server, "all")}
        for before, size in zip((0, *SIZES), SIZES, strict=False):
            seconds, _ = timed(fill, bench, server, size - before)
            settle(server)
            say(f"import to {size} sources", a_second=round((size - before) / seconds), megabytes=megabytes(server))
            for share, api in apis.items():
                times = [timed(api.post, "/search", query=question)[0] for question in questions]
                say(f"search at {size} sources, reading {share}", median_ms=ms(times), p95_ms=ms(times, 95))


def fill(bench, server, count):
    for number in range(PROJECTS):
        bench.take_in(
            server, f"p{number}", bench.padding(count // PROJECTS, f"{count}-{number}"), wait=number == PROJECTS - 1
        )
    until(lambda: not server.run("status")["queues"]["sources_to_extract"], 3600)
