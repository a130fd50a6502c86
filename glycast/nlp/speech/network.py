"""Whisper's network, made quick and small on a CPU, for clips of a few seconds."""

import ctypes
import platform
import warnings

import torch
from torch import Tensor, nn
from torch.ao import quantization
from torch.nn.functional import gelu

from glycast.nlp.speech.library import AudioEncoder, TextDecoder, Whisper
from glycast.nlp.speech.weights import Checkpoint

_PADDING_STRIDE = 8
_M_MMAP_THRESHOLD = -3


def quick_whisper(model: str) -> Whisper:
    """It serves `whisper.decode` alone. Each block is packed before the next is read."""
    _return_freed_memory()
    checkpoint = Checkpoint(model)
    whisper = checkpoint.skeleton()
    checkpoint.fill(whisper, without=".blocks.")
    encoder, decoder = whisper.encoder, whisper.decoder
    # The encoder is bound by arithmetic and bears 8 bits. The decoder is bound by memory and
    # does not, but Whisper was published in 16 bits, so those lose nothing.
    precisions = {
        "encoder": (encoder.blocks, quantization.per_channel_dynamic_qconfig),
        "decoder": (decoder.blocks, quantization.float16_dynamic_qconfig),
    }
    whisper.encoder, whisper.decoder = _ThinPaddingEncoder(encoder), _PackableDecoder(decoder)
    _pack(whisper.decoder.vocabulary, quantization.float16_dynamic_qconfig)
    # Mapped afresh, it takes memory only for the tokens that are used.
    checkpoint.fill(decoder.token_embedding, "decoder.token_embedding.")
    for name, (blocks, precision) in precisions.items():
        for number, block in enumerate(blocks):
            checkpoint.fill(block, f"{name}.blocks.{number}.")
            _pack(block, precision)
    return whisper


def _return_freed_memory() -> None:
    """Left to itself, glibc keeps the holes that large tensors leave, which is 70 MB here."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**20)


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
        product = nn.Linear(width, n_tokens, bias=False, device="meta")
        product.weight = nn.Parameter(stock.token_embedding.weight.data, requires_grad=False)
        self.vocabulary = nn.Sequential(product)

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
    # The kernels for packed weights are built for x86 only.
    if "fbgemm" not in torch.backends.quantized.supported_engines:
        return
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    for layer in layers:
        # torch converts exactly this class; Whisper's subclass adds only a cast.
        layer.__class__ = nn.Linear
    with warnings.catch_warnings(action="ignore"):
        quantization.quantize_dynamic(network, {nn.Linear: precision}, inplace=True)
    # torch leaves the old layers in reference cycles, where their weights would stay in memory.
    for layer in layers:
        del layer.weight
