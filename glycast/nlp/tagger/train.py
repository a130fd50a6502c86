"""Train the tagger on generated logs, and write its weights. It takes a few minutes on one core.

python -m glycast.nlp.tagger.train --food-table FNDDS.zip
"""

import argparse
import random
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from spellchecker import SpellChecker
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from glycast.nlp.foods.loading import load_food_table
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.lang import LANGUAGES, glossary
from glycast.nlp.tagger.features import FOOD_WORD, HASHED_ROWS, WORD, features, spelling
from glycast.nlp.tagger.generator import Grammar, Word
from glycast.nlp.tagger.network import LAYERS, SELDOM_IN_NAMES, WEIGHTS
from glycast.nlp.tagger.tags import Kind
from glycast.nlp.text.document import Doc
from glycast.nlp.text.tokens import document, split

_SHARES = {"en": 0.44, "de": 0.14, "es": 0.14, "fr": 0.14, "ro": 0.14}
_WIDTH, _STATE = 48, 72
_BATCH = 48
_LONGEST_LOG = 60
_COMMON_WORDS = 2500
_TIMES_TO_BE_FAMILIAR = 3
# A word is seldom in a name if fewer than one in six of its uses are.
_REMARK_WEIGHT = 0.2
# Real logs are full of words that the grammars lack, so training hides some and misleads on others.
_HIDDEN_WORDS, _WRONG_FOOD_FLAGS, _STRAY_WORDS = 0.1, 0.04, 0.03


class Network(nn.Module):
    def __init__(self, rows: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding(rows, _WIDTH, padding_idx=0, sparse=True)
        self.vectors.weight.data *= 0.1
        self.lstm = nn.LSTM(_WIDTH, _STATE, LAYERS, batch_first=True, bidirectional=True)
        self.scores = nn.Linear(2 * _STATE, len(Kind) + 2)

    def forward(self, rows: Tensor) -> Tensor:
        scores: Tensor = self.scores(self.lstm(self.vectors(rows).sum(dim=2))[0])
        return scores


def tagged_logs(language: str, count: int, table: FoodTable, seed: int) -> Iterator[Doc]:
    common = _common_words(language, table)
    grammar = Grammar(language, {"book": [*table.names(language)], "word": common}, seed)
    chance = random.Random(seed)
    for _ in range(count):
        words: list[Word] = []
        for word, tag in grammar.log():
            if not tag.kind and chance.random() < _STRAY_WORDS:
                words.append((chance.choice(common), tag))
            # People leave out commas.
            if tag.kind or word != "," or chance.random() > 0.1:
                words.append((word, tag))
        if 0 < len(words) <= _LONGEST_LOG:
            yield _tagged(words, language)


def _common_words(language: str, table: FoodTable) -> list[str]:
    """For remarks that no grammar foresees. pyspellchecker has no Romanian."""
    if language in SpellChecker.languages():
        counts = Counter(SpellChecker(language).word_frequency.dictionary)
        words = [word for word, _ in counts.most_common(_COMMON_WORDS)]
    else:
        words = [word for spelled in glossary(language) for word in spelled]
    locale, known = Locale(language), glossary(language)
    plain = [word for word in words if word.isalpha() and not table.has_word(word, locale)]
    return [word for word in plain if (word,) not in known] or plain


def _tagged(words: list[Word], language: str) -> Doc:
    doc = document(split(" ".join(word for word, _ in words), lambda _: True), language)
    ends = list(accumulate(len(word) + 1 for word, _ in words))
    last = -1
    for token in doc:
        index = min(bisect(ends, token.offset), len(words) - 1)
        tag = words[index][1]
        token.tag = tag._replace(starts_phrase=tag.starts_phrase and index != last)
        last = index
    return doc


def train(logs: int, epochs: int, table: FoodTable, path: Path) -> None:
    torch.manual_seed(0)
    rows: dict[str, int] = {}
    counts: Counter[tuple[str, str]] = Counter()
    in_names: dict[str, float] = defaultdict(float)
    by_length = defaultdict(list)
    for language, share in _SHARES.items():
        is_food_word = cache(partial(table.has_word, locale=Locale(language)))
        for doc in tagged_logs(language, round(share * logs), table, seed=0):
            for word, token in zip(map(spelling, doc), doc, strict=True):
                in_names[word] += 1 if token.tag.is_name else -_REMARK_WEIGHT
                counts[word, language] += 1
                rows.setdefault(word, len(rows))
            seen = [(*features(token, rows, is_food_word), *token.tag[:3]) for token in doc]
            by_length[len(doc)].append(np.array(seen, np.int32))
    bits: Counter[str] = Counter()
    for (word, language), count in counts.items():
        if word and count >= _TIMES_TO_BE_FAMILIAR:
            bits[word] |= 1 << LANGUAGES.index(language)
    for word in bits:
        bits[word] |= SELDOM_IN_NAMES * (in_names[word] < 0)
    final_rows = torch.zeros(len(rows), dtype=torch.long)
    final_rows[[rows[word] for word in bits]] = torch.arange(len(bits)) + HASHED_ROWS
    groups = [torch.from_numpy(np.stack(group)).long() for group in by_length.values()]
    for group in groups:
        group[..., WORD] = final_rows[group[..., WORD]]
    network = Network(HASHED_ROWS + len(bits))
    _fit(network, groups, epochs)
    save(network, bits, path)


def _fit(network: Network, groups: list[Tensor], epochs: int) -> None:
    """A batch holds logs of one length, so nothing is padded."""
    batches = [
        (group, part)
        for _ in range(epochs)
        for group in groups
        for part in torch.randperm(len(group)).split(_BATCH)
    ]
    random.Random(0).shuffle(batches)
    dense = [*network.lstm.parameters(), *network.scores.parameters()]
    optimizers = [torch.optim.Adam(dense), torch.optim.SparseAdam([network.vectors.weight])]
    losses = []
    for step, (group, part) in enumerate(batches):
        rows, tags = group[part].split([group.shape[-1] - 3, 3], dim=-1)
        rows[..., WORD] *= torch.rand(rows.shape[:2]) > _HIDDEN_WORDS
        # The flag's rows are 1 and 2, so this swaps them.
        rows[..., FOOD_WORD] ^= 3 * (torch.rand(rows.shape[:2]) < _WRONG_FOOD_FLAGS)
        scores, tags = network(rows).flatten(0, 1), tags.flatten(0, 1)
        loss = cross_entropy(scores[:, :-2], tags[:, 0], reduction="sum")
        loss += binary_cross_entropy_with_logits(
            scores[:, -2:], tags[:, 1:].float(), reduction="sum"
        )
        network.zero_grad()
        torch.autograd.backward(loss / _BATCH)
        nn.utils.clip_grad_norm_(dense, 5)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = 0.008 * min(step / 50 + 0.1, 1 - step / len(batches))
            optimizer.step()
        losses.append(loss.item() / len(tags))
        if step % 500 == 499:
            print(
                f"step {step + 1} of {len(batches)}: loss {np.mean(losses[-500:]):.3f}", flush=True
            )


def save(network: Network, language_bits: dict[str, int], path: Path) -> None:
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    vectors = weights.pop("vectors.weight")
    scales = np.abs(vectors).max(axis=1) / 127 + 1e-9
    arrays = {name: array.astype(np.float16) for name, array in weights.items()}
    np.savez_compressed(
        path,
        allow_pickle=False,
        words=np.frombuffer("\n".join(language_bits).encode(), np.uint8),
        language_bits=np.array(list(language_bits.values()), np.uint8),
        vectors=np.round(vectors / scales[:, None]).astype(np.int8),
        vector_scales=scales.astype(np.float16),
        **arrays,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--food-table", type=Path, required=True)
    parser.add_argument("--logs", type=int, default=160_000)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    table = load_food_table(arguments.food_table, Path())
    train(arguments.logs, arguments.epochs, table, arguments.weights)


if __name__ == "__main__":
    main()
