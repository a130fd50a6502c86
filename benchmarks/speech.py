"""Glycast's transcriber against stock `whisper.transcribe`, clip by clip in one run.

python -m benchmarks.speech openai/whisper-base.en openai/whisper-small.en
"""

import argparse
import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
import whisper
from rapidfuzz.distance import Levenshtein
from whisper.normalizers import EnglishTextNormalizer

from benchmarks.speech_clips import SETS, Clip, speechless_clips, spoken_clips
from glycast.domain.errors import InvalidInputError
from glycast.nlp.speech.audio import decode_clip
from glycast.nlp.speech.prompt import INSULINS
from glycast.nlp.speech.transcriber import DEFAULT_MODEL, Transcriber
from glycast.nlp.speech.weights import load_whisper

normalise = EnglishTextNormalizer()


@dataclass
class Contestant:
    name: str
    transcribe: Callable[[bytes], str]
    cpu_seconds: float = 0
    results: list[tuple[str, str]] = field(default_factory=list)

    def attempt(self, clip: Clip) -> None:
        start = time.process_time()
        self.results.append((clip.text, self.text_of(clip.audio)))
        self.cpu_seconds += time.process_time() - start

    def text_of(self, audio: bytes) -> str:
        try:
            return self.transcribe(audio).strip()
        except InvalidInputError:
            return ""

    def report(self) -> None:
        unbranded = [pair for pair in self.results if not re.search("|".join(INSULINS), pair[0])]
        print(
            f"  {self.name}: {self.cpu_seconds / len(self.results):.2f} CPU s a clip;",
            f"word errors {errors(self.results, words)},",
            f"{errors(unbranded, words)} where no insulin is named;",
            f"number errors {errors(self.results, numbers)}",
        )
        for said, heard in self.results:
            if words(said) != words(heard):
                print("    #" if numbers(said) != numbers(heard) else "     ", said, "->", heard)


def words(text: str) -> list[str]:
    # Clause by clause, or the normaliser would join the numbers on either side of a comma.
    plain = " ".join(normalise(clause) for clause in re.split(r"[,.] ", text))
    return ["1" if word == "one" else word for word in plain.split()]


def numbers(text: str) -> list[str]:
    return [word for word in words(text) if re.search(r"\d", word)]


def errors(results: list[tuple[str, str]], split: Callable[[str], list[str]]) -> str:
    wrong = sum(Levenshtein.distance(split(said), split(heard)) for said, heard in results)
    return f"{wrong} in {sum(len(split(said)) for said, _ in results)}"


def compare(model: str, clips: list[Clip], speechless: list[bytes]) -> dict[str, float]:
    network = load_whisper(model)

    def transcribe_as_stock(audio: bytes) -> str:
        # Naming the language spares a multilingual model a second pass of its encoder.
        return whisper.transcribe(network, decode_clip(audio), language="en", fp16=False)["text"]

    stock = Contestant("stock", transcribe_as_stock)
    ours = Contestant("Glycast", Transcriber(model).transcribe)
    torch.manual_seed(0)
    for contestant in (stock, ours):
        contestant.text_of(clips[0].audio)  # Warms it up.
    for clip in clips:
        stock.attempt(clip)
        ours.attempt(clip)
    print(f"{model}: {stock.cpu_seconds / ours.cpu_seconds:.2f} times as fast as stock")
    stock.report()
    ours.report()
    invented = sum(bool(ours.text_of(audio)) for audio in speechless)
    print(f"  Glycast found words in {invented} of {len(speechless)} clips without speech")
    return {"ours": ours.cpu_seconds / len(clips), "peer": stock.cpu_seconds / len(clips)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=[DEFAULT_MODEL])
    parser.add_argument("--clips", choices=SETS, default="held-out")
    parser.add_argument("--first", type=int, help="only this many clips, and none without speech")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    clips = spoken_clips(arguments.clips, arguments.first)
    speechless = [] if arguments.first else speechless_clips()
    seconds = [len(decode_clip(clip.audio)) / whisper.audio.SAMPLE_RATE for clip in clips]
    print(f"{len(clips)} clips of {min(seconds):.1f} to {max(seconds):.1f} s, {sum(seconds):.0f} s")
    for model in arguments.models:
        print(json.dumps(compare(model, clips, speechless)))


if __name__ == "__main__":
    main()
