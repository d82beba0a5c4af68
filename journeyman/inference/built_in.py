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
    "deepset/roberta-base-squad2",
    "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    "which finds the answer in a passage",
    "CC BY 4.0",
    498,
    {
        "config.json": "64fa58495a722d57609c22f199824bfe98c19be068136a70c268214a08cb8060",
        "vocab.json": "06b4d46c8e752d410213d9548eb27a54db70fda0319b6271fb8d59dead5e1cab",
        "merges.txt": "1ce1664773c50f3e0cc8842619a93edc4624525b728b188a9e0be33b7726adc5",
        "model.safetensors": "ac5db66fdcfecb400345d09787b71009d60805ef9883451071669cf951b5e2c7",
    },
)
