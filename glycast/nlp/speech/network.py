"""Whisper's network, made quick on a CPU for clips of a few seconds."""

import warnings

import torch
from torch import Tensor, nn
from torch.ao import quantization
from torch.nn.functional import gelu
from whisper.model import AudioEncoder, TextDecoder, Whisper

_PADDING_STRIDE = 8


def accelerate(whisper: Whisper) -> None:
    """Changes the model in place. It then serves `whisper.decode` alone."""
    whisper.encoder = _ThinPaddingEncoder(whisper.encoder)
    whisper.decoder = _PackableDecoder(whisper.decoder)
    # The kernels for packed weights are built for x86 only.
    if "fbgemm" in torch.backends.quantized.supported_engines:
        # The encoder is bound by arithmetic and bears 8 bits. The decoder is bound by memory and
        # does not, but Whisper was published in 16 bits, so those lose nothing.
        _pack(whisper.encoder, quantization.per_channel_dynamic_qconfig)
        _pack(whisper.decoder, quantization.float16_dynamic_qconfig)


class _ThinPaddingEncoder(nn.Module):
    """Takes a spectrogram that ends in silence, and fills the 30-second window only sparsely.

    The stock encoder spends most of its time on padding. With the padding cut off, Whisper
    misses the end of the speech and says it again; a sample from all over the window prevents that.
    """

    def __init__(self, stock: AudioEncoder) -> None:
        super().__init__()
        self.stock = stock

    def forward(self, mel: Tensor) -> Tensor:
        sound = gelu(self.stock.conv2(gelu(self.stock.conv1(mel)))).transpose(1, 2)
        positions = self.stock.positional_embedding
        heard, unheard = positions[: sound.shape[1]], positions[sound.shape[1] :]
        # The very last frame feels the convolution's edge.
        padding = sound[:, -2:-1] + unheard.flip(0)[::_PADDING_STRIDE]
        frames = torch.cat([sound + heard, padding], dim=1)
        for block in self.stock.blocks:
            frames = block(frames)
        features: Tensor = self.stock.ln_post(frames)
        return features


class _PackableDecoder(nn.Module):
    """Makes a layer of the product with the vocabulary, the largest, so that it can be packed."""

    def __init__(self, stock: TextDecoder) -> None:
        super().__init__()
        self.stock = stock
        n_tokens, width = stock.token_embedding.weight.shape
        self.vocabulary = nn.Linear(width, n_tokens, bias=False, device="meta")
        self.vocabulary.weight = stock.token_embedding.weight

    @property
    def blocks(self) -> list[nn.Module]:
        return list(self.stock.blocks)

    def forward(self, tokens: Tensor, audio: Tensor, kv_cache: dict[nn.Module, Tensor]) -> Tensor:
        start = next(iter(kv_cache.values())).shape[1] if kv_cache else 0
        positions = self.stock.positional_embedding[start : start + tokens.shape[1]]
        states = self.stock.token_embedding(tokens) + positions
        for block in self.blocks:
            states = block(states, audio, mask=self.stock.mask, kv_cache=kv_cache)
        logits: Tensor = self.vocabulary(self.stock.ln(states))
        return logits


def _pack(network: nn.Module, precision: quantization.QConfig) -> None:
    for layer in network.modules():
        # torch converts exactly this class; Whisper's subclass adds only a cast.
        if isinstance(layer, nn.Linear):
            layer.__class__ = nn.Linear
    with warnings.catch_warnings(action="ignore"):
        quantization.quantize_dynamic(network, {nn.Linear: precision}, inplace=True)
