"""One pass of Whisper over a passage, keeping what it was unsure of."""

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor
from whisper.audio import N_SAMPLES, log_mel_spectrogram, pad_or_trim
from whisper.decoding import DecodingOptions, DecodingTask
from whisper.model import Whisper

from glycast.nlp.speech.audio import SAMPLE_RATE_HZ, Samples

# Twice the pace of quick speech. Only a model caught in a loop gets this far.
_MAX_TOKENS_PER_SECOND = 10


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


def hear(whisper: Whisper, passage: Samples, prompt: str | None, *, full_window: bool) -> Hearing:
    n_samples = N_SAMPLES if full_window else len(passage) + SAMPLE_RATE_HZ
    mel = log_mel_spectrogram(pad_or_trim(passage, n_samples), whisper.dims.n_mels)
    max_tokens = min(224, _MAX_TOKENS_PER_SECOND * (len(passage) // SAMPLE_RATE_HZ + 2))
    options = DecodingOptions(
        language="en", prompt=prompt, sample_len=max_tokens, without_timestamps=True, fp16=False
    )
    task = DecodingTask(whisper, options)
    recorder = _CandidateRecorder(task)
    task.logit_filters.append(recorder)
    [result] = task.run(mel[None])
    texts = [task.tokenizer.decode([token]) for token in result.tokens]
    return Hearing(
        text=result.text,
        tokens=list(map(Token, texts, recorder.steps)),
        mean_log_probability=result.avg_logprob,
        no_speech_probability=result.no_speech_prob,
        finished=len(result.tokens) < max_tokens,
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
