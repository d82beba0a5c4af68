"""Two replicas on four Ray nodes on loopback, with Neo4j and Dovecot. The index is embedded, for want of a Qdrant."""

import json
import os
import secrets
import shutil
import signal
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
import psutil
import pytest

from harness.office import at, letter, plain
from harness.ports import free_ports
from harness.server import TRAIN, Server, until
from harness.services.neo4j import PASSWORD


@pytest.fixture
def cluster(tmp_path, models, unserved_neo4j):
    """A head, a node for actors, and two replicas, which each bring a node. All start at once."""
    [port], token = free_ports(1), tmp_path / "token"
    token.write_text(secrets.token_hex(16))
    joining = {"ray_address": f"127.0.0.1:{port}", "ray_token_file": token, "log_format": "json", "join_seconds": 120}
    serving = {
        "store": unserved_neo4j,
        "store_password": PASSWORD,
        "index_on_service_node": True,
        "secrets": tmp_path / "secrets",
    }
    members = []

    def member(name, **settings):
        (tmp_path / name).mkdir()
        members.append(Server(tmp_path / name, secret_acme_x="hush", **joining, **settings))
        return members[-1]

    try:
        member("head").launch("node", "--head", "--port", port)
        node = member("node").launch("node")
        one, two = [member(name, lease_seconds=5, metrics_port=free_ports(1)[0], **serving) for name in ("one", "two")]
        shutil.copytree(one.init(org=f"Acme {secrets.token_hex(3)}").home, two.home)
        replicas = [each.launch("serve", "--port", 0) for each in (one, two)]
        until(lambda: all("Ready at" in each.log() or each.process.poll() for each in replicas), 300)
        yield members[0], node, [each.await_ready() for each in replicas]
    finally:
        for each in members:
            if each.process and each.process.poll() is None:
                each.crash()
        for each in members:
            print(each.folder.name, each.log())


def family(member):
    return {each.pid: each for each in psutil.Process(member.process.pid).children(recursive=True)}


def await_lead(replica, generation):
    """By its log, which costs far less than asking it again and again."""
    until(lambda: f"leads, in generation {generation}." in replica.log())


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def many_questions(replica):
    """Keep more questions open than the readers have places. Gives a function that waits for answers to new ones."""
    headers = {"Authorization": f"Bearer {replica.run('token')['token']}"}
    batches, enough = [[]], threading.Event()

    def keep_asking(client):
        while not enough.is_set():
            batch = batches[-1]
            batch.append(client.post("/api/v1/ask", json={"question": TRAIN}).raise_for_status().json()["text"])

    def next_answers(count):
        batches.append(batch := [])
        until(lambda: len(batch) >= count or [each.result() for each in askers if each.done()])
        return {"47B" in each for each in list(batch)}

    with (
        httpx2.Client(base_url=replica.status["url"], headers=headers, trust_env=False, timeout=60) as client,
        ThreadPoolExecutor(8) as threads,
    ):
        askers = [threads.submit(keep_asking, client) for _ in range(8)]
        try:
            yield next_answers
        finally:
            enough.set()
        for each in askers:
            each.result()


def scale_out_to_a_reader_and_kill_it(leader, follower, node):
    follower.run("member", "add", "Build", at("ada"))
    with many_questions(follower) as next_answers:
        until(lambda: "reader#1 has joined" in leader.log())
        [reader] = [family(node)[each["pid"]] for each in follower.actors("reader")]
        assert next_answers(8) == {True}
        follower.run("member", "remove", "Build", at("ada"))
        assert next_answers(8) == {False}
        follower.run("member", "add", "Build", at("ada"))
        assert "goes to another reader" not in leader.log()
        reader.suspend()  # so that it surely has a request in hand
        assert next_answers(4) == {True}
        reader.kill()
        until(lambda: "goes to another reader than reader#1" in leader.log())


def test_mail_is_answered_once_while_a_node_is_lost_and_leaders_freeze_and_die(cluster, mail_server):
    head, node, replicas = cluster
    follower, leader = sorted(replicas, key=lambda each: each.status["leading"])
    asked = []

    def ask(sender="bo"):
        verified = f"mx.test; auth=pass smtp.auth={at(sender)}"
        message = letter(sender, "wren", TRAIN, Authentication_Results=verified)
        mail_server.deliver(at("wren"), message)
        return message["Message-ID"]

    def flow():
        asked.extend(ask() for _ in range(2))

    def replies():
        found = defaultdict(set)
        for reply in mail_server.read(at("bo")):
            assert "47B" in plain(reply)
            found[reply["In-Reply-To"]].add(reply["Message-ID"])
        return found

    def all_answered():
        until(lambda: replies().keys() >= set(asked), every=0.5)

    # All is set up through the follower, whose secrets the leader must find.
    follower.staff().spawn("wren")
    account = mail_server.account(at("wren"), "tls")
    follower.run(
        *("worker", "mailbox", "set", "wren", "--provider", "postfix", "--server-name", "mx.test", "--wait", 120),
        *("--imap", f"imaps://127.0.0.1:{account.imap.port}", "--smtp", f"smtps://127.0.0.1:{account.smtp.port}"),
        *("--ca-file", follower.write("ca.pem", account.ca), "--secret-file", "-"),
        input=mail_server.password + "\n",
    )
    asked.append(ask())
    all_answered()
    pids = {
        kind: until(lambda kind=kind: follower.actors(kind))[0]["pid"] for kind in ("memory", "connector", "worker")
    }
    assert pids["memory"] in family(leader)
    assert {pids["connector"], pids["worker"]} <= family(node).keys()
    assert os.getpriority(os.PRIO_PROCESS, follower.actors("extractor")[0]["pid"]) > psutil.Process().nice()
    everyone = [process for each in (head, node, *replicas) for process in family(each).values()]
    assert [each for each in everyone if not is_gone(each) and "hush" in str(each.environ())] == []

    scale_out_to_a_reader_and_kill_it(leader, follower, node)

    # A pause through the follower cuts a send, and ends the leader's actor.
    stall, worker = mail_server.stall("after-data"), psutil.Process(pids["worker"])
    ask("cy")
    assert stall.reached.wait(60)
    assert [each["recipients"] for each in follower.run("worker", "pause", "wren")["unknown_sends"]] == [[at("cy")]]
    assert stall.hung_up.wait(30)
    until(lambda: is_gone(worker), 10)
    follower.run("worker", "resume", "wren")

    flow()
    node.crash()
    flow()
    all_answered()

    flow()
    memory = psutil.Process(leader.actors("memory")[0]["pid"])
    leader.process.send_signal(signal.SIGSTOP)
    flow()
    await_lead(follower, 2)
    until(lambda: is_gone(memory))
    leader.process.send_signal(signal.SIGCONT)
    until(lambda: "Another replica has taken over." in leader.log())
    leader, follower = follower, leader

    leader.crash()
    flow()
    await_lead(follower, 3)
    all_answered()
    assert [len(each) for each in replies().values()] == [1] * len(asked)

    assert httpx2.get(f"{follower.status['url']}/readyz").status_code == 200
    metrics = httpx2.get(f"http://127.0.0.1:{follower.env['JOURNEYMAN_METRICS_PORT']}/metrics").text
    assert "journeyman_leader 1.0" in metrics and "journeyman_nodes 0.0" in metrics
    logged = [json.loads(line) for line in (follower.folder / "serve.log").read_text().splitlines()]
    assert not [word for word in ("wren", "47b", "@acme") if word in f"{logged}{metrics}".lower()]

    next(each for each in family(follower).values() if each.name() == "raylet").kill()
    assert follower.process.wait(30) == 75
