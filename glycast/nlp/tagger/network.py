"""The trained tagger, run with numpy alone so that it loads in a few milliseconds."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glycast.nlp.lang import LANGUAGES
from glycast.nlp.tagger.features import HASHED_ROWS, WORD, features
from glycast.nlp.tagger.tags import Kind, Tag
from glycast.nlp.text.document import Doc

WEIGHTS = Path(__file__).with_name("weights.npz")
LAYERS = 2
# Each familiar word has a bit for each language that it is a word of, and this one.
SELDOM_IN_NAMES = 1 << 7
_EATEN = [Kind.EAT, Kind.PART, Kind.ATE]

Array = NDArray[np.float32]


class Tagger:
    """Two layers of bidirectional LSTM over the tokens, and three scores for each token."""

    def __init__(self, path: Path = WEIGHTS) -> None:
        with np.load(path) as stored:
            arrays = dict(stored)
        words = arrays.pop("words").tobytes().decode().split("\n")
        self._word_rows = {word: row for row, word in enumerate(words, HASHED_ROWS)}
        self._language_bits = dict(zip(words, arrays.pop("language_bits").tolist(), strict=True))
        self._weights = {name: array.astype(np.float32) for name, array in arrays.items()}

    def is_word_of(self, word: str, language: str) -> bool:
        return bool(self._language_bits.get(word, 0) >> LANGUAGES.index(language) & 1)

    def is_seldom_in_names(self, word: str) -> bool:
        return bool(self._language_bits.get(word, 0) & SELDOM_IN_NAMES)

    def tag(self, doc: Doc, is_food_word: Callable[[str], bool]) -> None:
        if not doc:
            return
        rows = np.array([features(token, self._word_rows, is_food_word) for token in doc])
        scores = self.scores(rows)
        chances = np.exp(scores[:, :-2] - scores[:, :-2].max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        for token, chance, (starts, is_name) in zip(doc, chances, scores[:, -2:], strict=True):
            token.tag = Tag(
                Kind(int(chance.argmax())),
                starts_phrase=bool(starts > 0),
                is_name=bool(is_name > 0),
                eaten_chance=float(chance[_EATEN].sum()),
                is_familiar=bool(rows[token.i, WORD]),
            )

    def scores(self, rows: NDArray[np.int64]) -> Array:
        """For each token: one for each `Kind`, then for starting a phrase and for being a name."""
        weights = self._weights
        states = (weights["vectors"][rows] * weights["vector_scales"][rows, None]).sum(axis=1)
        for layer in range(LAYERS):
            backward = self._lstm(states[::-1], f"l{layer}_reverse")[::-1]
            states = np.hstack([self._lstm(states, f"l{layer}"), backward])
        scores: Array = states @ weights["scores.weight"].T + weights["scores.bias"]
        return scores

    def _lstm(self, inputs: Array, name: str) -> Array:
        from_input, from_state, input_bias, state_bias = (
            self._weights[f"lstm.{part}_{name}"]
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        state = cell = np.zeros(from_state.shape[1], np.float32)
        states = []
        for drive in inputs @ from_input.T + input_bias + state_bias:
            gates = (drive + from_state @ state).reshape(4, -1)
            let_in, keep, _, let_out = 0.5 + 0.5 * np.tanh(0.5 * gates)
            cell = keep * cell + let_in * np.tanh(gates[2])
            state = let_out * np.tanh(cell)
            states.append(state)
        return np.array(states)


@cache
def tagger() -> Tagger:
    return Tagger()
