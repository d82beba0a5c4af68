"""Runs the everyday benchmark through a small real chat model, which llama.cpp serves on loopback."""

import argparse
import asyncio
import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import gguf
import httpx2
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download
from tenacity import retry, stop_after_delay, wait_fixed

from benchmarks import everyday
from harness.ports import free_ports
from journeyman.settings import ChatModel

CONTEXT = 8192
HOTEL = Path(__file__).parent / "companies/development/hotel.json"
# Left to itself, so small a model copies its prompt until it is cut off, and no check would be put to the test.
TEMPLATE = (
    "{% for each in messages %}<|im_start|>{{ each.role }}\n{{ each.content }}"
    "{% if loop.last %}\n\nAnswer the message in one sentence.{% endif %}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)
ONE_CITED_SENTENCE = r'root ::= [A-Za-z0-9] [^\n"\[]{1,160} " [" [1-9] "]"'


def convert(name, target):
    """Write a SmolLM2 model from the hub in llama.cpp's format, with 8 bits for each weight."""
    config, tokenizer = (
        json.loads(Path(hf_hub_download(name, file)).read_bytes()) for file in ("config.json", "tokenizer.json")
    )
    writer = gguf.GGUFWriter(part := target.with_suffix(".part"), "llama")
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_tokenizer(writer, config, tokenizer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for key, tensor in safetensors.deserialize(Path(hf_hub_download(name, "model.safetensors")).read_bytes()):
        # A bfloat16 is the upper half of a float32.
        values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        values = values.reshape(tensor["shape"])
        if count := heads.get(key.split(".")[-2]):  # llama.cpp rotates neighbours, and not halves
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(key, [".weight"]), gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    part.rename(target)


def _add_tokenizer(writer, config, tokenizer):
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {each["content"] for each in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


@contextmanager
def served(program, file):
    [port] = free_ports(1)
    words = [program, "-m", file, "--host", "127.0.0.1", "--port", str(port), "-c", str(CONTEXT), "-np", "1"]
    words += ["--jinja", "--chat-template", TEMPLATE, "--grammar", ONE_CITED_SENTENCE]
    with file.with_suffix(".log").open("w") as log:
        server = subprocess.Popen([*words, "--offline", "--no-ui"], stdout=log, stderr=log)
    try:
        patiently = retry(stop=stop_after_delay(120), wait=wait_fixed(0.5), reraise=True)
        patiently(lambda: httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).raise_for_status())()
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.terminate()
        server.wait()


def main(llama, name, paths, verbose):
    if not (file := llama / f"{name.rpartition('/')[2]}.gguf").exists():
        print(f"Downloading and converting {name}. This is done once.", file=sys.stderr)
        convert(name, file)
    with served(llama / "bin/llama-server", file) as url:
        chat = ChatModel(url=url, name=name, local=True, context_window=CONTEXT, max_tokens=200, time_limit=600)
        with_it, without = [asyncio.run(everyday.main(paths, each, False, verbose)) for each in (chat, None)]
    sys.exit("More replies are wrong with the model than without." if with_it.wrong > without.wrong else 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llama", type=Path, help="the folder in which llama.cpp is installed")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--companies", type=Path, nargs="+", default=[HOTEL], help="their files")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each reply that isn't right")
    given = parser.parse_args()
    main(given.llama, given.model, given.companies, given.verbose)
