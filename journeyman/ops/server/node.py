"""`journeyman node`: one node of a Ray cluster, for `serve` to join. It runs until a signal, or until Ray ends."""

import logging
import signal
import sys
import threading

from journeyman.logs import Safe
from journeyman.ops.client.text_files import settings_of
from journeyman.ops.server.home import Home
from journeyman.ops.server.process import RAY_ENDED, STOP_SIGNALS, find_models, ignore_signals, start_logging
from journeyman.outcomes import Refused
from journeyman.runtime import forced_exit
from journeyman.runtime.cluster import ray_node

HEAD_PORT = 6379

log = logging.getLogger(__name__)


def run_node(home: Home, port: int | None, *, head: bool) -> None:
    settings = settings_of(home)
    start_logging(settings)
    if not (head or settings.ray_address):
        raise Refused("bad-input", "There is no head to join.", "Set `ray_address`, or give `--head`.")
    if port is None:
        port = HEAD_PORT if head else 0
    model, stop = None if head else find_models(settings)[0], threading.Event()
    for each in STOP_SIGNALS:  # until the node is up
        signal.signal(each, lambda *_: sys.exit(0))
    with forced_exit.promptly(), ray_node(settings, "head" if head else "actors", model, port) as launched:
        for each in STOP_SIGNALS:
            signal.signal(each, lambda *_: stop.set())
        log.info("Node %s is in the cluster at %s", Safe(launched.node.id[:8]), Safe(launched.address))
        while not (stop.is_set() or launched.lost.wait(0.2)):
            pass
        ignore_signals()
        if not stop.is_set():
            raise RAY_ENDED
