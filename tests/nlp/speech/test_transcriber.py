import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import whisper
from huggingface_hub import hf_hub_download
from whisper.normalizers import EnglishTextNormalizer

from glycast.domain.errors import InvalidInputError
from glycast.nlp.speech.audio import decode_clip
from glycast.nlp.speech.network import quick_whisper
from glycast.nlp.speech.transcriber import LackedLanguageError, NoSpeechError, Transcriber
from glycast.nlp.speech.weights import load_whisper
from tests.nlp.speech.voices import RATE_HZ, encode, speak, synthesise
from tests.support.requirements import require_program

TINY = "openai/whisper-tiny.en"
TOAST = "two slices of toast and four units of insulin"
TOAST_HEARD = "2 slices of toast and 4 units of insulin"
SECONDS = np.arange(3 * RATE_HZ) / RATE_HZ
plain = EnglishTextNormalizer()


pytestmark = pytest.mark.training


@pytest.fixture(scope="module")
def transcriber():
    return Transcriber(None)


@pytest.fixture(scope="module")
def tiny():
    return Transcriber(TINY)


@pytest.mark.parametrize(
    ("said", "heard"),
    [(TOAST, TOAST_HEARD), ("Fifteen units of Lantus.", "15 units of lantus")],
)
def test_the_default_model_hears_a_log_once_and_right(transcriber, said, heard):
    assert plain(transcriber.transcribe(speak(said, "webm"))) == heard


def test_a_german_log_is_heard_and_read(transcriber, draft):
    said = "Ich habe vierzig Gramm Kohlenhydrate gegessen und vier Einheiten gespritzt."
    command = [require_program("espeak-ng"), "-v", "de", "-s", "140", "--stdout", said]
    made = draft(transcriber.transcribe(subprocess.check_output(command), "de"), language="de")
    assert (made.meal.carbs_g, [dose.units for dose in made.doses]) == (40, [4])


def test_english_is_heard_as_english_from_a_german_patient(transcriber):
    assert plain(transcriber.transcribe(speak(TOAST), "de")) == TOAST_HEARD


def test_speech_that_whisper_takes_for_another_language_is_refused(tiny, monkeypatch):
    chances = {"nl": 0.99, "de": 0.01}
    monkeypatch.setattr("glycast.nlp.speech.transcriber.language_chances", lambda *_: chances)
    with pytest.raises(LackedLanguageError):
        tiny.transcribe(speak(TOAST), "de")


@pytest.mark.process
def test_hearing_needs_no_numba():
    code = "import sys; sys.modules['numba'] = None; import glycast.nlp.speech.transcriber"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_speech_that_cannot_be_made_out_is_refused_and_not_answered_with_the_prompt(transcriber):
    backwards = synthesise("Two slices of toast and four units of insulin.", "en_US-john-medium")
    with pytest.raises(InvalidInputError, match=r"made out|no speech|not sound like"):
        transcriber.transcribe(encode(backwards[::-1]))


@pytest.mark.parametrize(
    "sound",
    [
        0 * SECONDS,
        0 * SECONDS[:50],
        np.random.default_rng(0).normal(0, 0.2, len(SECONDS)),
        0.5 * np.sin(2 * np.pi * 220 * SECONDS),
        0.5 * np.sin(2 * np.pi * 1000 * SECONDS) * (SECONDS % 0.6 < 0.3),
    ],
    ids=["silence", "an instant", "noise", "tone", "beeps"],
)
def test_a_clip_without_speech_gives_no_words(tiny, sound):
    with pytest.raises(NoSpeechError, match="no speech"):
        tiny.transcribe(encode(sound))


def test_a_very_quiet_recording_is_heard(tiny):
    assert plain(tiny.transcribe(encode(synthesise(TOAST) / 100))) == TOAST_HEARD


def test_a_two_minute_clip_is_transcribed_whole(tiny):
    grams = [20, 35, 45, 55, 65, 75, 85, 95, 25, 12]
    sentences = [synthesise(f"After that I had {amount} grams of brown bread.") for amount in grams]
    clip = np.concatenate([np.pad(speech, (12 * RATE_HZ - len(speech), 0)) for speech in sentences])
    words = plain(tiny.transcribe(encode(clip))).split()
    assert [int(word) for word in words if word.isdigit()] == grams


@pytest.mark.parametrize("from_folder", [False, True])
def test_weights_on_disk_need_no_network(tiny, monkeypatch, from_folder):
    model = str(Path(hf_hub_download(TINY, "config.json")).parent) if from_folder else TINY
    audio = speak(TOAST)
    for name in ("connect", "send", "sendall"):
        monkeypatch.setattr(socket.socket, name, lambda *_: pytest.fail("used the network"))
    assert plain(Transcriber(model).transcribe(audio)) == TOAST_HEARD


def test_the_quick_network_agrees_with_the_stock_one():
    network = load_whisper(TINY)
    mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(decode_clip(speak(TOAST))))[None]
    tokens = torch.tensor([[50257, 50362, 4930, 24314, 286]])
    features = network.encoder(mel)
    logits = network.decoder(tokens, features)
    network = quick_whisper(TINY)
    assert torch.cosine_similarity(network.encoder(mel), features, dim=-1).median() > 0.98
    assert torch.allclose(network.decoder(tokens, features, {}), logits, atol=0.01)
