"""Finds the models' files. A built-in model is downloaded, checked and converted the first time that it is needed."""

import hashlib
import logging
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from journeyman.inference.built_in import EMBEDDER, READER, HubModel
from journeyman.logs import Safe
from journeyman.outcomes import Unavailable
from journeyman.settings import Settings

CONVERSION = 1
"""Goes up when `converting.py` writes another graph."""
_TOKENIZER, _GRAPH = "tokenizer.json", "model.onnx"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelFiles:
    weights: Path
    tokenizer: Path
    fingerprint: str
    """Vectors from two models can't be compared, so an index is rebuilt when this changes."""


@dataclass(frozen=True)
class LocatedModels:
    """The models that one machine has."""

    embedder: ModelFiles
    reader: ModelFiles | None
    folder: Path
    """Where what has been learned from examples is kept."""

    @property
    def fingerprint(self) -> str:
        return self.embedder.fingerprint + (self.reader.fingerprint if self.reader else "")


def locate(settings: Settings) -> tuple[LocatedModels | None, str | None]:
    """Return the models that can be had, and why any is missing. The hub is contacted only for what isn't here."""
    if not settings.embedder:
        return None, "No embedder is set."
    folder = settings.models_folder.expanduser().absolute()
    try:
        is_built_in = settings.embedder == EMBEDDER.name
        embedder = _built_in(EMBEDDER, folder) if is_built_in else _other(settings.embedder, settings.embedder_file)
    except Unavailable as outage:
        return None, str(outage)
    try:
        return LocatedModels(embedder, _built_in(READER, folder), folder), None
    except Unavailable as outage:
        return LocatedModels(embedder, None, folder), str(outage)


def _built_in(model: HubModel, models: Path) -> ModelFiles:
    fingerprint = hashlib.sha256(f"{CONVERSION} {model.files}".encode()).hexdigest()[:16]
    folder = models / f"{model.name.rpartition('/')[2]}-{fingerprint}"
    try:
        if not folder.is_dir():
            models.mkdir(parents=True, exist_ok=True)
            with FileLock(models / "preparing.lock"):
                if not folder.is_dir():  # another process may have held the lock
                    _prepare(model, folder)
    except OSError as error:
        raise Unavailable(f"Can't prepare {model.name} in {models}: {error.strerror}.") from error
    return ModelFiles(folder / _GRAPH, folder / _TOKENIZER, fingerprint)


def _prepare(model: HubModel, folder: Path) -> None:
    """Fill the folder, which appears only once it is whole."""
    from journeyman.inference.converting import convert

    log.info("Downloading %s. This is done once.", Safe(model.description))
    files = {name: _from_hub(model.name, name, model.revision) for name in model.files}
    for name, path in files.items():
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != model.files[name]:
                raise Unavailable(f"{path} is not the file that {model.name} was published with. Delete it.")
    log.info("Converting %s.", Safe(model.name))
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (whole := Path(scratch, "model")).mkdir()
        convert(files["config.json"], files["model.safetensors"], whole / _GRAPH)
        shutil.copyfile(files[_TOKENIZER], whole / _TOKENIZER)
        whole.rename(folder)


def _other(model: str, weights: str) -> ModelFiles:
    """Find an ONNX embedder that the operator has chosen, in a folder or at the hub."""
    folder = Path(model).expanduser()
    if folder.is_absolute() and not folder.is_dir():
        raise Unavailable(f"There is no folder {model}.")
    paths = [folder / name if folder.is_dir() else _from_hub(model, name) for name in (weights, _TOKENIZER)]
    try:
        fingerprint = hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]
    except OSError as error:
        raise Unavailable(f"Can't read {error.filename}: {error.strerror}.") from error
    return ModelFiles(paths[0].absolute(), paths[1].absolute(), fingerprint)


def _from_hub(model: str, name: str, revision: str | None = None) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub

    try:
        cached = hub.try_to_load_from_cache(model, name, revision=revision)
        return Path(
            cached if isinstance(cached, str) else hub.hf_hub_download(model, name, revision=revision, token=False)
        )
    except Exception as error:  # the hub's client raises its own errors and its HTTP library's
        raise Unavailable(f"Can't get {model} from the model hub ({type(error).__name__}).") from error
