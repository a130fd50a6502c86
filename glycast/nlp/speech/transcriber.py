"""A recording in, its words out."""

from functools import cache

from glycast.domain.errors import InvalidInputError
from glycast.nlp.lang import LANGUAGES
from glycast.nlp.speech.audio import Samples, decode_clip
from glycast.nlp.speech.decoding import Hearing, Sound, encoded, hear, language_chances
from glycast.nlp.speech.doubt import repeats_itself, with_rival_numbers
from glycast.nlp.speech.network import quick_whisper
from glycast.nlp.speech.prompt import echoes_prompt, prompt_in
from glycast.nlp.speech.voice_activity import SHORT_PASSAGE_SAMPLES, VoiceDetector

DEFAULT_MODEL = "openai/whisper-small"

# Mean log probabilities of a hearing's tokens. The lower one is Whisper's own mark of failure.
_SURE = -0.6
_INTELLIGIBLE = -1.0
_NO_SPEECH_PROBABILITY = 0.6
# Whisper must find another language this many times as likely to overrule the patient's own.
_ODDS_FOR_OWN_LANGUAGE = 10
# With less chance than this that it is any of ours, a passage is in another language.
_LEAST_CHANCE_OF_OURS = 0.02


class NoSpeechError(InvalidInputError):
    def __init__(self) -> None:
        super().__init__("There is no speech in the recording.")


class UnclearSpeechError(InvalidInputError):
    def __init__(self) -> None:
        super().__init__("The words could not be made out. Say it again, or type it.")


class LackedLanguageError(InvalidInputError):
    def __init__(self) -> None:
        super().__init__(
            "This does not sound like English, German, Spanish, French or Romanian, which are the "
            "languages that Glycast understands. Say it in one of them, or enter a number."
        )


class Transcriber:
    """Holds the loaded model: keep one while there is work, and use it from one thread."""

    def __init__(self, model: str | None = None) -> None:
        self._whisper = quick_whisper(model or DEFAULT_MODEL)
        self._voice = VoiceDetector()

    def transcribe(self, audio: bytes, language: str = "en") -> str:
        """`language` is the patient's own, which is the likeliest but need not be the one."""
        passages = self._voice.passages(decode_clip(audio))
        text = " ".join(filter(None, (self._words(passage, language) for passage in passages)))
        if not any(map(str.isalnum, text)):
            raise NoSpeechError
        return text

    def _language(self, sound: Sound, own: str) -> str:
        chances = language_chances(self._whisper, sound)
        ours = {code: chances.get(code, 0) for code in LANGUAGES}
        if sum(ours.values()) < _LEAST_CHANCE_OF_OURS:
            raise LackedLanguageError
        return max(ours, key=lambda code: ours[code] * _ODDS_FOR_OWN_LANGUAGE ** (code == own))

    def _words(self, passage: Samples, own_language: str) -> str:
        whisper, is_long = self._whisper, len(passage) > SHORT_PASSAGE_SAMPLES
        sound = encoded(whisper, passage, full_window=is_long)
        in_full = cache(lambda: sound if is_long else encoded(whisper, passage, full_window=True))
        language = self._language(sound, own_language)
        hearing = hear(whisper, sound, language, prompt_in(language))
        if not is_long and repeats_itself(hearing.text):
            hearing = hear(whisper, in_full(), language, prompt_in(language))
        if not _reaches(hearing, _SURE) or echoes_prompt(hearing.text, language):
            hearing = hear(whisper, in_full(), language, prompt=None)
        if _reaches(hearing, _INTELLIGIBLE):
            return with_rival_numbers(hearing)
        if hearing.no_speech_probability > _NO_SPEECH_PROBABILITY:
            return ""
        # Leaving the passage out instead could lose a dose, or the words that take one back.
        raise UnclearSpeechError


def _reaches(hearing: Hearing, mean_log_probability: float) -> bool:
    return hearing.finished and hearing.mean_log_probability >= mean_log_probability
