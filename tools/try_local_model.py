"""Score the example transcripts through a real llama.cpp server, on loopback.

Needs `llama-server` on the path (conda-forge's llama.cpp) and `pip install gguf`. A model this small tests the
connection, and its counts mean nothing.
"""

import json
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

from omni_nb.offloading import LanguageModel, score, write_examples

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def convert(folder: Path, target: Path) -> None:
    """Write a Llama-shaped model as GGUF."""
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(target, "llama")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_file(folder / "model.safetensors").items():
        count = heads.get(name.split(".")[-2])
        if count:  # llama.cpp rotates neighbouring pairs, and transformers halves
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        array = (weights.half() if weights.ndim > 1 else weights.float()).numpy()
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), array)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def wait_for(address: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(120):
        try:
            direct.open(f"{address}/health").close()
            return
        except OSError:
            time.sleep(1)
    raise SystemExit("llama-server did not start.")


def main(scratch: Path) -> None:
    convert(Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors"])), scratch / "model.gguf")
    examples = write_examples(scratch / "examples")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 2 --n-predict 300 --log-disable".split()
    with subprocess.Popen(["llama-server", "--model", scratch / "model.gguf", *options]) as server:
        try:
            wait_for(f"http://127.0.0.1:{port}")
            model = LanguageModel(
                f"http://127.0.0.1:{port}/v1", MODEL, samples=2, concurrency=2, cache=scratch, timeout=600
            )
            scores = score(examples, model=model, text=True)
        finally:
            server.terminate()
    steps = scores.steps.query("actor == 'ai'")
    print(scores, steps[["low", "high", "counted_by", "without_ai"]].to_csv(), sep="\n")
    if len(scores.skipped):
        raise SystemExit(f"Some steps got no valid reply:\n{scores.skipped.to_csv()}")
    print(score(examples, model=model, preview=True).answer[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
