"""Spoken clips for tests and benchmarks, synthesised by Piper with voices from the model hub."""

import io
from fractions import Fraction
from functools import cache

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

RATE_HZ = 22_050
DEFAULT_VOICE = "en_US-ljspeech-medium"
CONTAINERS = {
    "wav": ("wav", "pcm_s16le", 16_000),
    "m4a": ("ipod", "aac", 44_100),
    "ogg": ("ogg", "libopus", 48_000),
    "webm": ("webm", "libopus", 48_000),
    "mp3": ("mp3", "libmp3lame", 44_100),
}


def speak(text, container="wav"):
    return encode(np.pad(synthesise(text), RATE_HZ // 4), container)


@cache
def synthesise(text, voice=DEFAULT_VOICE, pace=1.0):
    # Without its noise Piper gives the same samples every time.
    config = SynthesisConfig(length_scale=1 / pace, noise_scale=0, noise_w_scale=0, volume=0.7)
    sentences = [chunk.audio_float_array for chunk in _load(voice).synthesize(text, config)]
    return np.concatenate([np.pad(sentence, (0, RATE_HZ // 3)) for sentence in sentences])


def encode(samples, container="wav"):
    """Mono samples at RATE_HZ as a file. Like a browser's, the webm states no duration."""
    muxer, codec, rate_hz = CONTAINERS[container]
    channels = np.array([samples], np.float32)
    frame = av.AudioFrame.from_ndarray(channels, format="flt", layout="mono")
    frame.sample_rate, frame.pts, frame.time_base = RATE_HZ, 0, Fraction(1, RATE_HZ)
    file = io.BytesIO()
    with av.open(file, "w", muxer, options={"live": "1"} if container == "webm" else {}) as output:
        stream = output.add_stream(codec, rate_hz, layout="mono")
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()


@cache
def _load(voice):
    locale, name, quality = voice.split("-")
    path = f"{locale[:2]}/{locale}/{name}/{quality}/{voice}.onnx"
    files = [hf_hub_download("rhasspy/piper-voices", path + suffix) for suffix in ("", ".json")]
    return PiperVoice.load(*files)
