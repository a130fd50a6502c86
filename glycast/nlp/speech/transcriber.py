"""A recording in, its words out."""

import whisper

from glycast.domain.errors import InvalidInputError
from glycast.nlp.speech.audio import Samples, decode_clip
from glycast.nlp.speech.voice_activity import VoiceDetector
from glycast.nlp.speech.weights import load_whisper

DEFAULT_MODEL = "openai/whisper-base.en"

# Whisper can repeat its prompt as if it had been said, so this holds no number.
_PROMPT = "Food diary: I ate grams of carbs, and took units of insulin, Humalog, NovoRapid, Lantus."


class NoSpeechError(InvalidInputError):
    def __init__(self) -> None:
        super().__init__("There is no speech in the recording.")


class Transcriber:
    """Holds the loaded model: keep one while there is work, and use it from one thread."""

    def __init__(self, model: str | None = None) -> None:
        self._whisper = load_whisper(model or DEFAULT_MODEL)
        self._voice = VoiceDetector()

    def transcribe(self, audio: bytes) -> str:
        passages = self._voice.passages(decode_clip(audio))
        text = " ".join(self._read(passage) for passage in passages).strip()
        if not text:
            raise NoSpeechError
        return text

    def _read(self, passage: Samples) -> str:
        mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(passage), self._whisper.dims.n_mels)
        options = whisper.DecodingOptions(
            language="en", prompt=_PROMPT, without_timestamps=True, fp16=False
        )
        return str(whisper.decode(self._whisper, mel, options).text)
