"""Finds the speech in a recording. Whisper makes words of silence, so it hears only this."""

import numpy as np
import torch

from glycast.nlp.speech.audio import SAMPLE_RATE_HZ, Samples

# Whisper reads 30 seconds at a time.
_MAX_UNBROKEN_SECONDS = 28
# In a longer passage it more often loses its place, and says a sentence twice.
SHORT_PASSAGE_SAMPLES = 18 * SAMPLE_RATE_HZ
# Kept on both sides of speech, so that soft consonants ("fif-teen") are not clipped.
_MARGIN_MS = 400
_FRAME_SAMPLES = 512
_MAX_GAIN = 100


class VoiceDetector:
    def __init__(self) -> None:
        # Importing silero_vad limits torch to one thread for the whole process.
        threads = torch.get_num_threads()
        import silero_vad  # type: ignore[import-untyped]

        torch.set_num_threads(threads)
        self._model = silero_vad.load_silero_vad()
        self._find_speech = silero_vad.get_speech_timestamps_from_probs

    def passages(self, samples: Samples) -> list[Samples]:
        """The speech without its long pauses, cut at pauses into pieces that Whisper can take."""
        passages: list[Samples] = []
        for span in self._spans(samples):
            speech = samples[span["start"] : span["end"]]
            if passages and len(passages[-1]) + len(speech) <= SHORT_PASSAGE_SAMPLES:
                speech = np.concatenate([passages.pop(), speech])
            passages.append(speech)
        return passages

    def _spans(self, samples: Samples) -> list[dict[str, int]]:
        if len(samples) < _FRAME_SAMPLES:
            return []
        # The detector misses speech that was recorded very quietly.
        levelled = torch.from_numpy(samples) / max(float(np.abs(samples).max()), 1 / _MAX_GAIN)
        with torch.no_grad():
            chances = self._model.audio_forward(levelled[None], SAMPLE_RATE_HZ)[0].tolist()
        if not self._find_speech(chances):
            return []
        # Once someone is surely speaking, be lenient: a soft "no" between pauses must be kept.
        spans: list[dict[str, int]] = self._find_speech(
            chances,
            threshold=0.35,
            min_speech_duration_ms=100,
            min_silence_duration_ms=300,
            max_speech_duration_s=_MAX_UNBROKEN_SECONDS,
            speech_pad_ms=_MARGIN_MS,
        )
        return spans
