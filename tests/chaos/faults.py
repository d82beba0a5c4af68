"""Each fault is a function of the stage and the dice. It returns once its cause is gone."""

import shutil
import time
from contextlib import suppress
from functools import partial

import psutil

from harness.server import TRAIN
from tests.chaos import company
from tests.chaos.checks import Pause
from tests.chaos.questions import Question
from tests.chaos.stage import TIMEOUT, NeverError, wait_for
from tests.chaos.witnesses import ASKING, Prober

KINDS = ("policy", "memory", "connector", "worker", "extractor")
INDEX_FILES = ("shards.json", "shard-*/*.json", "shard-*/segments/*/segment.json", "shard-*/**/*.dat")
CROWD = 4


def kill(kind, stage, dice):
    with suppress(psutil.NoSuchProcess):
        stage.victim(kind, dice).kill()


def freeze(kind, stage, dice):
    """Until its leases have been taken from it. If it is still there by then, it wakes, and may try to go on."""
    victim = stage.victim(kind, dice)
    victim.suspend()
    try:
        wait_for(f"a frozen {kind} actor to be replaced", lambda: victim not in stage.processes(kind))
        if kind != "extractor":  # which has a successor only if there is work
            stage.victim(kind, dice)
    finally:
        with suppress(psutil.NoSuchProcess):
            victim.resume()


def kill_reader(stage, dice):
    """In the middle of an answer, which another must then give. Readers run only while questions wait."""
    crowd, before = (
        [Prober(stage.home, stage.outcome, [ASKING], rest=0) for _ in range(CROWD)],
        len(stage.outcome.probes),
    )
    passed_on, joined = partial(stage.logged, "goes to another reader"), partial(stage.logged, "joined the readers")

    def is_met():
        stage.victim("reader", dice)
        time.sleep(1)
        requests, readers = passed_on(), joined()
        kill("reader", stage, dice)
        # If it had nothing in hand, or was still loading its models, its successor is next.
        wait_for("a reader to join", lambda: passed_on() > requests or joined() > readers)
        return passed_on() > requests

    for each in crowd:
        each.start()
    try:
        wait_for("a reader with a request in hand", is_met)
    finally:
        for each in crowd:
            each.done.set()
        for each in crowd:
            each.join(TIMEOUT)
    if failed := [each.text for each in stage.outcome.probes[before:] if each.outcome != "answered"]:
        stage.outcome.mishaps.append(f"a reader's death cost {len(failed)} questions their answers: {failed[0]}")


def kill_server(stage, _):
    stage.server.crash()
    stage.server.start()


def restart_neo4j(stage, _):
    stage.neo4j.stop()
    stage.neo4j.start()


def restart_dovecot(stage, dice):
    stage.mail.dovecot.stop()
    time.sleep(dice.uniform(0.5, 1.5))
    stage.mail.dovecot.start()


def drop_smtp(moment, stage, dice):
    _meet(stage, dice, stage.mail.drop(moment).reached)


def stall_model(stage, dice):
    stage.model.stalled.clear()
    stage.model.flowing.clear()
    try:
        _meet(stage, dice, stage.model.stalled)
        time.sleep(dice.uniform(1, 3))
    finally:
        stage.model.flowing.set()


def pause(stage, dice):
    """In the middle of a send, which has to be cut, and with more mail behind it."""
    stall = stage.mail.stall(dice.choice(["mail", "before-data", "after-data"]))
    try:
        _meet(stage, dice, stall.reached)
        workers, starts = [name for name in company.WORKERS if name != company.THRIFTY], []
        for name in workers:
            wait_for("a pause", partial(stage.api.post, f"/workers/{name}/pause"))
            starts.append(time.monotonic())
    finally:
        stall.release()
    for name in workers:
        _ask(stage, dice, name)
    time.sleep(dice.uniform(1.5, 3))
    for name, start in zip(workers, starts, strict=True):
        stage.outcome.pauses.append(Pause(name, start, time.monotonic()))
        wait_for("a resume", partial(stage.api.post, f"/workers/{name}/resume"))


def delete_index(stage, _):
    """From under the running memory actor."""
    folder = stage.server.home / "indexes"
    for each in list(folder.glob("journeyman-*")):
        shutil.rmtree(each.rename(stage.server.home / "doomed"))
    stage.outcome.rebuilds.append(False)
    wait_for("the index", lambda: any(folder.glob("*-sources-*/*/segments/*")) and stage.finds(company.PLATFORM))
    stage.outcome.rebuilds[-1] = True


def damage_index(stage, dice):
    """As a bad crash would: the memory actor dies, and leaves one kind of file garbled in each index."""
    folder, memory = stage.server.home / "indexes", stage.victim("memory", dice)
    memory.suspend()
    try:
        damaged = set(folder.glob("*-sources-*/shard-*"))
        for index in sorted(folder.glob("journeyman-*")):
            for file in index.glob(dice.choice(INDEX_FILES)):
                file.write_text("garbled")
    finally:
        memory.kill()
    stage.outcome.rebuilds.append(False)
    wait_for("a new index", lambda: stage.finds(company.PLATFORM) and set(folder.glob("*-sources-*/shard-*")) - damaged)
    stage.outcome.rebuilds[-1] = bool(damaged)


def fill_disk(stage, dice):
    writers = [psutil.Process(stage.server.process.pid), stage.victim("policy", dice), stage.victim("memory", dice)]
    with stage.disk.full(writers):
        # Neo4j has a disk of its own, so there only the index is short of room.
        if stage.neo4j:
            stage.import_note()
        else:
            wait_for("a write to fail", lambda: not stage.import_note())
        time.sleep(dice.uniform(2, 4))


def schedule(dice, engine, rounds, without=()):
    """Each round has every fault once, but freezes only one kind of actor."""
    faults = {f"kill {kind}": partial(kill, kind) for kind in KINDS}
    faults |= {f"drop SMTP {moment}": partial(drop_smtp, moment) for moment in ("before-data", "after-data")}
    others = [kill_reader, kill_server, restart_dovecot, stall_model, pause, delete_index, damage_index, fill_disk]
    faults |= {each.__name__.replace("_", " "): each for each in others + [restart_neo4j] * (engine == "neo4j")}
    frozen, planned = ["worker", "policy", "connector", "memory", "extractor"], []
    for number in range(rounds):
        kind = frozen[number % len(frozen)]
        one_round = [*faults.items(), (f"freeze {kind}", partial(freeze, kind))]
        planned += dice.sample(one_round, len(one_round))
    if unknown := set(without) - {name for name, _ in planned}:
        raise ValueError(f"no such fault is planned: {', '.join(sorted(unknown))}")
    return [each for each in planned if each[0] not in without]


def _meet(stage, dice, reached):
    """One more question, so that the fault has something to meet even when all others are answered."""
    _ask(stage, dice, "wren")
    if not reached.wait(TIMEOUT):
        raise NeverError("nothing met it")


def _ask(stage, dice, worker):
    id = f"<extra{dice.getrandbits(64)}@chaos.acme.example>"
    stage.post(Question(id, dice.choice(company.ASKERS), worker, TRAIN, company.PLATFORM))
