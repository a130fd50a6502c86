"""A recording in, its words out."""

from glycast.domain.errors import InvalidInputError
from glycast.nlp.speech.audio import Samples, decode_clip
from glycast.nlp.speech.decoding import Hearing, hear
from glycast.nlp.speech.doubt import repeats_itself, with_rival_numbers
from glycast.nlp.speech.network import accelerate
from glycast.nlp.speech.prompt import PROMPT, echoes_prompt
from glycast.nlp.speech.voice_activity import SHORT_PASSAGE_SAMPLES, VoiceDetector
from glycast.nlp.speech.weights import load_whisper

DEFAULT_MODEL = "openai/whisper-small.en"

# Mean log probabilities of a hearing's tokens. The lower one is Whisper's own mark of failure.
_SURE = -0.6
_INTELLIGIBLE = -1.0
_NO_SPEECH_PROBABILITY = 0.6


class NoSpeechError(InvalidInputError):
    def __init__(self) -> None:
        super().__init__("There is no speech in the recording.")


class UnclearSpeechError(InvalidInputError):
    def __init__(self) -> None:
        super().__init__("The words could not be made out. Say it again in English, or type it.")


class Transcriber:
    """Holds the loaded model: keep one while there is work, and use it from one thread."""

    def __init__(self, model: str | None = None) -> None:
        self._whisper = load_whisper(model or DEFAULT_MODEL)
        accelerate(self._whisper)
        self._voice = VoiceDetector()

    def transcribe(self, audio: bytes) -> str:
        passages = self._voice.passages(decode_clip(audio))
        text = " ".join(filter(None, map(self._words, passages)))
        if not any(map(str.isalnum, text)):
            raise NoSpeechError
        return text

    def _words(self, passage: Samples) -> str:
        is_long = len(passage) > SHORT_PASSAGE_SAMPLES
        hearing = hear(self._whisper, passage, PROMPT, full_window=is_long)
        if not is_long and repeats_itself(hearing.text):
            hearing = hear(self._whisper, passage, PROMPT, full_window=True)
        if not _reaches(hearing, _SURE) or echoes_prompt(hearing.text):
            hearing = hear(self._whisper, passage, prompt=None, full_window=True)
        if _reaches(hearing, _INTELLIGIBLE):
            return with_rival_numbers(hearing)
        if hearing.no_speech_probability > _NO_SPEECH_PROBABILITY:
            return ""
        # Leaving the passage out instead could lose a dose, or the words that take one back.
        raise UnclearSpeechError


def _reaches(hearing: Hearing, mean_log_probability: float) -> bool:
    return hearing.finished and hearing.mean_log_probability >= mean_log_probability
