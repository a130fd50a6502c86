"""Whisper checkpoints in the model hub's format, loaded into openai-whisper."""

import json
import re
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import safe_open
from torch import nn
from torch.overrides import TorchFunctionMode

from glycast.nlp.speech.library import ModelDimensions, Whisper

_DIMENSIONS = {
    "n_mels": "num_mel_bins",
    "n_audio_ctx": "max_source_positions",
    "n_audio_state": "d_model",
    "n_audio_head": "encoder_attention_heads",
    "n_audio_layer": "encoder_layers",
    "n_vocab": "vocab_size",
    "n_text_ctx": "max_target_positions",
    "n_text_state": "d_model",
    "n_text_head": "decoder_attention_heads",
    "n_text_layer": "decoder_layers",
}

# Applied in order, so a name comes before the shorter ones that it contains.
_RENAMES = {
    r"^model\.": "",
    "layers": "blocks",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    r"encoder\.layer_norm": "encoder.ln_post",
    r"decoder\.layer_norm": "decoder.ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "embed_tokens": "token_embedding",
    r"embed_positions\.weight": "positional_embedding",
}


class _Uninitialised(TorchFunctionMode):
    """Memory that is never written is never taken. torch's meta device would cost 100 MB itself."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_initialiser = getattr(func, "__module__", None) == nn.init.__name__
        return kwargs["tensor"] if is_initialiser else func(*args, **kwargs or {})


class Checkpoint:
    """Read a part at a time, so that the whole is never in memory in 32 bits."""

    def __init__(self, model: str) -> None:
        """`model` is a name on the hub, or a folder with config.json and model.safetensors."""
        config = json.loads(_model_file(model, "config.json").read_text())
        self._dims = ModelDimensions(**{ours: config[hub] for ours, hub in _DIMENSIONS.items()})
        self._path = _model_file(model, "model.safetensors")
        with safe_open(self._path, "pt") as file:
            self._names = {_renamed(name): name for name in file.keys()}  # noqa: SIM118

    def skeleton(self) -> Whisper:
        """A network whose weights take no memory until they are filled."""
        with _Uninitialised():
            return Whisper(self._dims).eval().requires_grad_(False)

    def fill(self, part: nn.Module, prefix: str = "", without: str | None = None) -> None:
        """Give it the weights whose names start with `prefix` and do not hold `without`."""
        with safe_open(self._path, "pt") as file:
            weights = {
                ours.removeprefix(prefix): _loaded(ours, file.get_tensor(hub))
                for ours, hub in self._names.items()
                if ours.startswith(prefix) and not (without and without in ours)
            }
        part.load_state_dict(weights, strict=without is None, assign=True)


def _loaded(name: str, weight: torch.Tensor) -> torch.Tensor:
    """A tensor keeps the file mapped, so only matrices, which packing replaces, are not copied."""
    return weight.to(torch.float32, copy=not (weight.ndim == 2 and name.endswith(".weight")))


def load_whisper(model: str) -> Whisper:
    """The stock network, whole."""
    checkpoint = Checkpoint(model)
    whisper = checkpoint.skeleton()
    checkpoint.fill(whisper)
    return whisper


def _model_file(model: str, name: str) -> Path:
    folder = Path(model).expanduser()
    if folder.is_absolute() or folder.is_dir():
        return folder / name
    # The cache comes first: the hub is not contacted again, and the weights never change unasked.
    cached = try_to_load_from_cache(model, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))


def _renamed(name: str) -> str:
    for pattern, replacement in _RENAMES.items():
        name = re.sub(pattern, replacement, name)
    return name
