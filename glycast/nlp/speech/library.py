"""The parts of openai-whisper that Glycast uses."""

import sys
from types import ModuleType

# Only the timing of single words needs numba and llvmlite, which take 200 MB of disk and 100 MB of
# memory. Glycast times no words, so an empty module stands in for it.
_timing = ModuleType("whisper.timing")
vars(_timing)["add_word_timestamps"] = None
sys.modules.setdefault(_timing.__name__, _timing)

from whisper.audio import N_SAMPLES, log_mel_spectrogram, pad_or_trim  # noqa: E402
from whisper.decoding import DecodingOptions, DecodingTask  # noqa: E402
from whisper.model import AudioEncoder, ModelDimensions, TextDecoder, Whisper  # noqa: E402
from whisper.normalizers.english import EnglishNumberNormalizer  # noqa: E402
from whisper.tokenizer import get_tokenizer  # noqa: E402

__all__ = [
    "N_SAMPLES",
    "AudioEncoder",
    "DecodingOptions",
    "DecodingTask",
    "EnglishNumberNormalizer",
    "ModelDimensions",
    "TextDecoder",
    "Whisper",
    "get_tokenizer",
    "log_mel_spectrogram",
    "pad_or_trim",
]
