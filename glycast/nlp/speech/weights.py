"""Whisper checkpoints in the model hub's format, loaded into openai-whisper."""

import json
import re
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors.torch import load_file
from whisper.model import ModelDimensions, Whisper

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


def load_whisper(model: str) -> Whisper:
    """`model` is a name on the hub, or a folder with config.json and model.safetensors."""
    config = json.loads(_model_file(model, "config.json").read_text())
    whisper = Whisper(ModelDimensions(**{ours: config[hub] for ours, hub in _DIMENSIONS.items()}))
    weights = load_file(_model_file(model, "model.safetensors"))
    whisper.load_state_dict({_renamed(name): weight for name, weight in weights.items()})
    return whisper.eval().requires_grad_(False)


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
