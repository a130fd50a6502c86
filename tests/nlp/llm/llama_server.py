"""A real llama.cpp server on loopback, serving a SmolLM2 model from the hub."""

import json
import re
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx
from huggingface_hub import snapshot_download
from safetensors.torch import load_file


@contextmanager
def serving(program, model, folder):
    weights = folder / "model.gguf"
    _convert(
        Path(snapshot_download(model, allow_patterns=["*.json", "merges.txt", "model.*"])), weights
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --ctx-size 1024 --parallel 1 --offline"
    command = [program, "--model", weights, "--api-key", "sesame", *options.split()]
    with (folder / "log").open("w") as log, subprocess.Popen(command, stderr=log) as server:
        try:
            _wait_until_ready(server, f"http://127.0.0.1:{port}/health")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
            weights.unlink()


def _wait_until_ready(server, url):
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(url).is_success:
                return
        time.sleep(0.1)
    raise RuntimeError("llama-server did not start")


def _convert(source, target):
    """The model's makers publish safetensors, and llama.cpp reads only GGUF."""
    config = json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, source, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_width = config["hidden_size"] // config["num_attention_heads"]
    for name, weight in load_file(source / "model.safetensors").items():
        if re.search("[qk]_proj", name):
            # llama.cpp rotates neighbouring pairs, where the hub's layout pairs a head's halves.
            weight = weight.unflatten(0, (-1, 2, head_width // 2)).transpose(1, 2).flatten(0, 2)
        weight = weight.half() if weight.ndim == 2 else weight.float()
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer, source, config):
    vocabulary = json.loads((source / "vocab.json").read_text("utf-8"))
    settings = json.loads((source / "tokenizer_config.json").read_text("utf-8"))
    special = {token["content"] for token in settings["added_tokens_decoder"].values()}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges((source / "merges.txt").read_text("utf-8").splitlines()[1:])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])
