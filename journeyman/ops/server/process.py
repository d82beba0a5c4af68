"""What `serve` and `node` have in common."""

import logging
import os
import signal

from journeyman import logs
from journeyman.inference.examples import examples_in
from journeyman.inference.model_files import LocatedModels, locate
from journeyman.inference.models import Models, is_learned
from journeyman.memory.answering import signals
from journeyman.memory.extraction import statements
from journeyman.outcomes import Unavailable
from journeyman.settings import Settings
from journeyman.work.worker.recognising import request_examples

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
RAY_ENDED = Unavailable("Ray has ended. Nothing is lost: start this again.")

log = logging.getLogger(__name__)


def start_logging(settings: Settings) -> None:
    logs.set_up(settings.log_format, "%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("journeyman").setLevel(logging.INFO)


def find_models(settings: Settings) -> tuple[LocatedModels | None, str | None]:
    """Get the models ready, and say why if any can't be had."""
    located, why = locate(settings)
    if located:
        learn_examples(located)
    if why and settings.embedder:
        log.warning("%s No answer will be given as sure.", logs.Safe(why))
    return located, why


def learn_examples(located: LocatedModels) -> None:
    """Train each classifier that hasn't been kept yet, so that no actor has to."""
    every = [request_examples(), *map(examples_in, (statements.KINDS, statements.CHANGES, signals.WANTED))]
    wanted = [each for each in every if not is_learned(located, each)]
    if wanted:
        count = sum(len(sentences) for each in wanted for sentences in each.by_label.values())
        log.info("Learning from %d example sentences. This is done once.", count)
        models = Models(located, threads=min(os.cpu_count() or 1, 4))
        for examples in wanted:
            models.classifier(examples)


def ignore_signals() -> None:
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)
