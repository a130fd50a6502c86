"""Finds the speech in a recording. Whisper makes words of silence, so it hears only this."""

import numpy as np
import torch

from glycast.nlp.speech.audio import SAMPLE_RATE_HZ, Samples

# Whisper reads 30 seconds at a time.
MAX_PASSAGE_SECONDS = 28
# Kept on both sides of speech, so that soft consonants ("fif-teen") are not clipped.
_MARGIN_MS = 400


class VoiceDetector:
    def __init__(self) -> None:
        # Importing silero_vad limits torch to one thread for the whole process.
        threads = torch.get_num_threads()
        import silero_vad  # type: ignore[import-untyped]

        torch.set_num_threads(threads)
        self._model = silero_vad.load_silero_vad()
        self._find_speech = silero_vad.get_speech_timestamps

    def passages(self, samples: Samples) -> list[Samples]:
        """The speech without its long pauses, cut at pauses into pieces that Whisper can take."""
        spans = self._find_speech(
            torch.from_numpy(samples),
            self._model,
            speech_pad_ms=_MARGIN_MS,
            min_silence_duration_ms=300,
            max_speech_duration_s=MAX_PASSAGE_SECONDS,
        )
        passages: list[Samples] = []
        for span in spans:
            speech = samples[span["start"] : span["end"]]
            if passages and len(passages[-1]) + len(speech) <= MAX_PASSAGE_SECONDS * SAMPLE_RATE_HZ:
                speech = np.concatenate([passages.pop(), speech])
            passages.append(speech)
        return passages
