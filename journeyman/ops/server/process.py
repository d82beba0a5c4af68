"""What `serve` and `node` have in common."""

import logging
import signal

from journeyman import logs
from journeyman.inference.model_files import ModelFiles, locate
from journeyman.outcomes import Unavailable
from journeyman.settings import Settings

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
RAY_ENDED = Unavailable("Ray has ended. Nothing is lost: start this again.")

log = logging.getLogger(__name__)


def start_logging(settings: Settings) -> None:
    logs.set_up(settings.log_format, "%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("journeyman").setLevel(logging.INFO)


def find_model(settings: Settings) -> tuple[ModelFiles | None, str | None]:
    if not settings.embedder:
        return None, "No embedder is set."
    try:
        return locate(settings.embedder, settings.embedder_file), None
    except Unavailable as outage:
        log.warning("Search will be by keyword only. %s", logs.Safe(outage))
        return None, str(outage)


def ignore_signals() -> None:
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)
