"""Uploaded recordings, decoded to the samples that Whisper takes."""

import io
from collections.abc import Iterator

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from glycast.domain.errors import InvalidInputError, TooLargeError

Samples = NDArray[np.float32]

SAMPLE_RATE_HZ = 16_000
MAX_CLIP_SECONDS = 120
# Two minutes of 48 kHz, 32-bit stereo WAV.
MAX_CLIP_BYTES = 48 * 2**20

# Encoders pad a recording, so one of exactly two minutes decodes a little longer.
_PADDING_SECONDS = 0.5
_RECORDING_RATES_HZ = range(8_000, 192_001)
_NOT_AUDIO = "The file is damaged or is not audio. Send an m4a, ogg, webm, mp3 or wav recording."
_TOO_LONG = f"The recording is longer than {MAX_CLIP_SECONDS // 60} minutes."

_FFMPEG_LIMITS = {
    # Playlist formats such as HLS and concat would open the files and addresses that they name.
    "format_whitelist": "mov,ogg,matroska,mp3,wav",
    "protocol_whitelist": "none",
    # Probing would otherwise decode cover art and video, whatever their size.
    "max_pixels": "1",
}


def check_clip(audio: bytes) -> None:
    """Refuse what `decode_clip` would. Headers may omit or misstate the length, so it decodes."""
    decode_clip(audio)


def decode_clip(audio: bytes) -> Samples:
    """Mono samples at 16 kHz, between -1 and 1."""
    if len(audio) > MAX_CLIP_BYTES:
        raise TooLargeError(f"The recording is larger than {MAX_CLIP_BYTES // 2**20} MiB.")
    try:
        with av.open(
            io.BytesIO(audio), "r", options=_FFMPEG_LIMITS, metadata_errors="ignore"
        ) as container:
            frames = [_samples_of(frame) for frame in _resampled(container)]
    except (av.FFmpegError, OSError, ValueError) as error:
        raise InvalidInputError(_NOT_AUDIO) from error
    if not frames:
        raise InvalidInputError("The recording is empty, so it holds no speech.")
    channels = np.divide(np.concatenate(frames), 2**15, dtype=np.float32)
    left, right = channels[:, 0], channels[:, -1]
    # Channels in opposite phase cancel when they are added, so then one is turned over.
    mixed: Samples = (left + right) / 2 if left @ right >= 0 else (left - right) / 2
    return mixed


def _samples_of(frame: av.AudioFrame) -> NDArray[np.int16]:
    return np.frombuffer(frame.to_ndarray().tobytes(), np.int16).reshape(frame.samples, -1)


def _resampled(container: InputContainer) -> Iterator[av.AudioFrame]:
    if not container.streams.audio:
        raise InvalidInputError(_NOT_AUDIO)
    # Integers, because a floating-point WAV can hold NaN.
    # A stream that no decoder knows has no channels, and fails when it is decoded.
    layout = "mono" if getattr(container.streams.audio[0], "channels", 1) == 1 else "stereo"
    resampler = av.AudioResampler("s16", layout, SAMPLE_RATE_HZ)
    seconds = 0.0
    for frame in container.decode(container.streams.audio[0]):
        if frame.sample_rate not in _RECORDING_RATES_HZ:
            raise InvalidInputError("The recording's sample rate is outside 8 to 192 kHz.")
        seconds += frame.samples / frame.sample_rate
        if seconds > MAX_CLIP_SECONDS + _PADDING_SECONDS:
            raise TooLargeError(_TOO_LONG)
        yield from resampler.resample(frame)
    yield from resampler.resample(None)
