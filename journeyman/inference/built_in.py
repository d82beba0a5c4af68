"""Names the built-in models, and pins each of their files by its SHA-256."""

from typing import NamedTuple


class HubModel(NamedTuple):
    name: str
    revision: str
    purpose: str
    licence: str
    megabytes: int
    files: dict[str, str]

    @property
    def description(self) -> str:
        return f"{self.name}, {self.purpose} ({self.megabytes} MB, {self.licence})"


EMBEDDER = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "which compares texts by meaning",
    "Apache 2.0",
    480,
    {
        "config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
)
READER = HubModel(
    "deepset/tinyroberta-squad2",
    "12b287c9df677e28b07f0a023850dba68c997dbf",
    "which finds the answer in a passage",
    "CC BY 4.0",
    327,
    {
        "config.json": "7ce4cd7a367750fda5a31ac623632463a07f853fc65b1079c27ff4e8bb52ad67",
        "tokenizer.json": "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd",
        "model.safetensors": "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
    },
)
