"""One pass of Whisper over a passage, keeping what it was unsure of."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from glycast.nlp.speech.audio import SAMPLE_RATE_HZ, Samples
from glycast.nlp.speech.library import (
    N_SAMPLES,
    DecodingOptions,
    DecodingTask,
    Whisper,
    get_tokenizer,
    log_mel_spectrogram,
    pad_or_trim,
)

# Twice the pace of quick speech. Only a model caught in a loop gets this far.
_MAX_TOKENS_PER_SECOND = 12


class Token(NamedTuple):
    text: str
    # The few likeliest tokens at this place, this one among them, with their probabilities.
    candidates: dict[str, float]


@dataclass(frozen=True, slots=True)
class Hearing:
    text: str
    tokens: list[Token]
    mean_log_probability: float
    no_speech_probability: float
    finished: bool
    language: str = "en"


class Sound(NamedTuple):
    """A passage as Whisper's encoder gives it."""

    features: Tensor
    seconds: int


def encoded(whisper: Whisper, passage: Samples, *, full_window: bool) -> Sound:
    n_samples = N_SAMPLES if full_window else len(passage) + SAMPLE_RATE_HZ
    mel = log_mel_spectrogram(pad_or_trim(passage, n_samples), whisper.dims.n_mels)
    with torch.no_grad():
        return Sound(whisper.encoder(mel[None]), len(passage) // SAMPLE_RATE_HZ)


def language_chances(whisper: Whisper, sound: Sound) -> dict[str, float]:
    if not whisper.is_multilingual:
        return {"en": 1}
    tokenizer = get_tokenizer(multilingual=True, num_languages=whisper.num_languages)
    with torch.no_grad():
        logits = whisper.decoder(torch.tensor([[tokenizer.sot]]), sound.features, {})[0, 0]
    chances = logits[list(tokenizer.all_language_tokens)].softmax(-1).tolist()
    return dict(zip(tokenizer.all_language_codes, chances, strict=True))


class _Task(DecodingTask):  # type: ignore[misc]
    def _get_audio_features(self, features: Tensor) -> Tensor:
        """The stock task knows encoded sound only by the shape of a full window."""
        return features


def hear(whisper: Whisper, sound: Sound, language: str, prompt: str | None) -> Hearing:
    max_tokens = min(224, _MAX_TOKENS_PER_SECOND * (sound.seconds + 2))
    options = DecodingOptions(
        language=language, prompt=prompt, sample_len=max_tokens, without_timestamps=True, fp16=False
    )
    task = _Task(whisper, options)
    recorder = _CandidateRecorder(task)
    task.logit_filters.append(recorder)
    [result] = task.run(sound.features)
    texts = [task.tokenizer.decode([token]) for token in result.tokens]
    return Hearing(
        text=result.text,
        tokens=list(map(Token, texts, recorder.steps)),
        mean_log_probability=result.avg_logprob,
        no_speech_probability=result.no_speech_prob,
        finished=len(result.tokens) < max_tokens,
        language=language,
    )


class _CandidateRecorder:
    """A logit filter that changes nothing: Whisper's one view of each step's scores."""

    def __init__(self, task: DecodingTask) -> None:
        self._decode = task.tokenizer.decode
        self.steps: list[dict[str, float]] = []

    def apply(self, logits: Tensor, tokens: Tensor) -> None:
        probabilities, ids = logits[0].softmax(-1).topk(5)
        texts = [self._decode([token]) for token in ids.tolist()]
        self.steps.append(dict(zip(texts, probabilities.tolist(), strict=True)))
