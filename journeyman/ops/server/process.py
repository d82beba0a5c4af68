"""What `serve`, `node`, `demo` and `model fetch` have in common."""

import logging
import os
import signal
from typing import Any

from journeyman import logs
from journeyman.inference.built_in import EMBEDDER, READER
from journeyman.inference.examples import Examples, examples_in
from journeyman.inference.model_files import LocatedModels, locate
from journeyman.inference.models import Models, is_learned
from journeyman.memory.answering import signals
from journeyman.memory.extraction import statements
from journeyman.outcomes import Refused, Unavailable
from journeyman.settings import Settings
from journeyman.work.actions import finding, lists, progress
from journeyman.work.worker import directory_questions, handed_over, openings, teaching, triage
from journeyman.work.worker.recognising import request_examples
from journeyman.work.worker.slots import examples_with_slots

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
RAY_ENDED = Unavailable("Ray has ended. Nothing is lost: start this again.")

log = logging.getLogger(__name__)


def start_logging(settings: Settings) -> None:
    logs.set_up(settings.log_format, "%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("journeyman").setLevel(logging.INFO)


def show_progress() -> None:
    """For a command that a person watches: say on standard error what is being prepared."""
    logs.set_up("text", "%(message)s")
    for name in (__name__, locate.__module__):
        logging.getLogger(name).setLevel(logging.INFO)


def fetch_models(settings: Settings) -> dict[str, Any]:
    """Get everything ready or fail, and name the folder and each model with its licence."""
    if not settings.embedder:
        raise Refused("no-embedder", "No embedder is set, so no model is used.", "Remove the setting `embedder`.")
    located, why = find_models(settings)
    if why or not located:
        raise Unavailable(f"{why} Run this again once that is mended, or copy `models_folder` from another machine.")
    if _unlearned(located):
        raise Unavailable(f"Can't keep the classifiers in {located.folder}. Set `models_folder` to a writable folder.")
    licence = EMBEDDER.licence if settings.embedder == EMBEDDER.name else "see its publisher"
    models = [{"name": settings.embedder, "licence": licence}, {"name": READER.name, "licence": READER.licence}]
    return {"folder": str(located.folder), "models": models}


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
    if wanted := _unlearned(located):
        count = sum(len(sentences) for each in wanted for sentences in each.by_label.values())
        log.info("Learning from %d example sentences. This is done once.", count)
        models = Models(located, threads=min(os.cpu_count() or 1, 4))
        for examples in wanted:
            models.classifier(examples)


def _unlearned(located: LocatedModels) -> list[Examples]:
    every = [
        request_examples(),
        *map(examples_in, (statements.KINDS, statements.CHANGES, signals.WANTED, teaching.PARTS)),
    ]
    every += [*map(examples_in, (finding.LINES, lists.KINDS)), progress.news_examples(), openings.opening_examples()]
    every += [examples_in(triage.TONES), *map(examples_with_slots, (handed_over.ACTS, directory_questions.DETAILS))]
    return [each for each in every if not is_learned(located, each)]


def ignore_signals() -> None:
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)
