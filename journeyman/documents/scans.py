"""Reads scanned pages by OCR. It needs the `ocr` extra, whose models come inside its package."""

import os
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from statistics import median
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import

import pypdfium2
from rapidocr import RapidOCR

from journeyman.documents.page_layout import Page, Piece, lines_of

LONGEST_SIDE = 2_000
"""In pixels."""
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
}
_ONE_AT_A_TIME = threading.Lock()
"""PDFium isn't safe in several threads."""


def scanned_pages(data: bytes, numbers: Sequence[int]) -> list[Page]:
    with _ONE_AT_A_TIME, pypdfium2.PdfDocument(data) as pdf:
        return [Page(_straightened(list(_pieces(pdf[number])))) for number in numbers]


@cache
def _engine() -> Any:
    """Load the models by their paths. Without those, the library would download any that it misses."""
    paths = {f"{step}.model_path": str(files("rapidocr") / "models" / name) for step, name in _MODELS.items()}
    settings = {
        "Global.log_level": "error",
        "Global.use_cls": False,
        "EngineConfig.onnxruntime.intra_op_num_threads": 2,
    }
    return RapidOCR(params=paths | settings)


def _pieces(page: Any) -> Iterator[Piece]:
    found = _engine()(page.render(scale=LONGEST_SIDE / max(page.get_size())).to_numpy())
    if not found.txts:
        return
    # A box's height goes with its letters as much as with their size, so all get the usual one.
    size = max(0.8 * median(float(box[3][1] - box[0][1]) for box in found.boxes), 1)
    for box, text in zip(found.boxes, found.txts, strict=True):
        (x, y), half = box.mean(axis=0).tolist(), max(float(box[1][0] - box[0][0]) / 2 - size / 4, 1)
        if text.strip():
            yield Piece(x - half, x + half, y, size, text.strip())


def _straightened(pieces: list[Piece]) -> list[Piece]:
    """Undo a tilt of up to two degrees: the least that puts the words on the fewest lines."""
    tilts = sorted((step / 200 for step in range(-7, 8)), key=abs)
    turned = ([each._replace(y=each.y - tilt * (each.left + each.right) / 2) for each in pieces] for tilt in tilts)
    return min(turned, key=lambda each: len(lines_of(each)))
