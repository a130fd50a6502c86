import io
import socket
import struct
import subprocess
import sys
import wave
from contextlib import suppress

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glycast.domain.errors import InvalidInputError, TooLargeError
from glycast.nlp.speech.audio import MAX_CLIP_BYTES, check_clip, decode_clip
from tests.nlp.speech.voices import CONTAINERS, RATE_HZ, encode

TONE = 0.5 * np.sin(2 * np.pi * 440 * np.arange(RATE_HZ) / RATE_HZ)
CLIPS = {container: encode(TONE, container) for container in CONTAINERS}


def wav(seconds, rate_hz=8000, channels=1, width=2):
    file = io.BytesIO()
    with wave.open(file, "wb") as output:
        output.setparams((channels, width, rate_hz, 0, "NONE", ""))
        output.writeframes(bytes(int(seconds * rate_hz) * channels * width))
    return file.getvalue()


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_decodes_to_the_same_sound(container):
    samples = decode_clip(CLIPS[container])
    assert len(samples) == pytest.approx(16_000, abs=600)
    assert np.abs(np.fft.rfft(samples, 16_000)).argmax() == 440
    assert samples.std() == pytest.approx(0.5 / 2**0.5, rel=0.1)


@pytest.mark.parametrize("shape", [(8000, 1, 1), (44_100, 2, 2), (96_000, 2, 3), (48_000, 6, 4)])
def test_any_rate_channels_and_depth_become_16_khz_mono(shape):
    assert decode_clip(wav(1, *shape)).shape == (16_000,)


def test_two_minutes_pass_and_a_second_more_does_not():
    check_clip(wav(120))
    with pytest.raises(TooLargeError, match="2 minutes"):
        check_clip(wav(121))


def test_a_long_webm_that_states_no_duration_is_refused():
    audio = encode(np.zeros(121 * RATE_HZ), "webm")
    assert av.open(io.BytesIO(audio)).duration is None
    with pytest.raises(TooLargeError):
        check_clip(audio)


def test_a_streamed_wav_is_measured_by_its_sound_and_not_its_header():
    audio = bytearray(wav(1))
    struct.pack_into("<I", audio, 40, 0xFFFF_FFFF)
    assert len(decode_clip(bytes(audio))) == 16_000


def test_an_oversized_file_is_refused():
    with pytest.raises(TooLargeError, match="48 MiB"):
        check_clip(bytes(MAX_CLIP_BYTES + 1))


@pytest.mark.parametrize(
    "audio",
    [b"", b"two slices of toast", b"%PDF-1.7" + bytes(99), wav(0), wav(9, 1), CLIPS["m4a"][:999]],
    ids=["nothing", "text", "pdf", "no samples", "1 Hz", "cut short"],
)
def test_what_is_not_audio_is_refused(audio):
    with pytest.raises(InvalidInputError):
        check_clip(audio)


def test_audio_in_another_container_is_refused():
    sun_audio = struct.pack(">4s5I", b".snd", 24, 16_000, 3, 8000, 1) + bytes(16_000)
    assert av.open(io.BytesIO(sun_audio)).duration == 1_000_000
    with pytest.raises(InvalidInputError, match="m4a, ogg, webm, mp3 or wav"):
        check_clip(sun_audio)


def with_picture(muxer, picture_codec, audio_codec=None):
    file = io.BytesIO()
    with av.open(file, "w", muxer) as output:
        picture = output.add_stream(picture_codec, width=64, height=64)
        if audio_codec:
            sound = output.add_stream(audio_codec, 48_000)
            output.mux([*sound.encode(next(av.open(io.BytesIO(wav(1))).decode())), *sound.encode()])
        output.mux([*picture.encode(av.VideoFrame(64, 64, "yuv420p")), *picture.encode()])
    return file.getvalue()


def test_a_picture_is_passed_over_and_is_no_recording_alone():
    assert len(decode_clip(with_picture("mp4", "mpeg4", "aac"))) > 0
    with pytest.raises(InvalidInputError):
        check_clip(with_picture("mp4", "mpeg4"))


def test_a_playlist_cannot_open_a_file(tmp_path, monkeypatch):
    (tmp_path / "other.wav").write_bytes(CLIPS["wav"])
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidInputError):
        check_clip(b"ffconcat version 1.0\nfile other.wav\n")


def test_a_playlist_cannot_open_an_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/other.mp3"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        with pytest.raises(InvalidInputError):
            check_clip(playlist.encode())
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("container", CONTAINERS)
@given(damage=st.dictionaries(st.integers(-700, 700), st.integers(0, 255), min_size=1))
def test_a_damaged_file_gives_sound_or_a_refusal(container, damage):
    audio = bytearray(CLIPS[container])
    for position, byte in damage.items():
        audio[position] = byte
    with suppress(InvalidInputError, TooLargeError):
        assert np.abs(decode_clip(bytes(audio))).max() <= 1


def test_checking_a_clip_needs_no_torch():
    code = "import sys, glycast.nlp.speech.audio; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("sign", [1, -1, 0])
def test_two_channels_give_the_sound_whatever_their_phase(sign):
    tone = (8000 * np.sin(np.arange(16_000) / 10)).astype(np.int16)
    file = io.BytesIO()
    with wave.open(file, "wb") as clip:
        clip.setparams((2, 2, 16_000, 0, "NONE", ""))
        clip.writeframes(np.column_stack([tone, sign * tone]).tobytes())
    assert decode_clip(file.getvalue()) * 2**15 == pytest.approx(tone / (1 if sign else 2), abs=1)
