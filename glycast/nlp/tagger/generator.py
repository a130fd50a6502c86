"""Made-up logs with their right tags, drawn from a grammar for each language.

A grammar is a list of rules, `name = one | other`, and a rule that is given again gains options.

    $name        another rule           (a | b)    one of these      [a | b]  one of these, or none
    3* a         three times as often   {EAT ...}  a phrase          <...>    the words of a name
    $random_1_9  a whole number         « and »    round brackets, as they stand in the log
"""

import random
import re
import string
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from glycast.nlp.tagger.tags import Kind, Tag

_SYMBOL = re.compile(r"\{[A-Z]+|[()\[\]<>{}|]|[^\s()\[\]<>{}|]+")
_RANDOM = re.compile(r"\$random_(\d+)_(\d+)")
_CLOSERS = {"(": ")", "[": "]", "<": ">", "{": "}"}
_TYPO_CHANCE = 0.03


class _Options(NamedTuple):
    """What stands between two brackets, or is the whole of a rule."""

    opener: str
    rows: list[list["_Element"]]
    cumulative_weights: list[float]


_Element: TypeAlias = str | _Options
Word: TypeAlias = tuple[str, Tag]


class Grammar:
    def __init__(self, language: str, lists: Mapping[str, Sequence[str]], seed: int) -> None:
        """`lists` gives the rules that are too long to write out: `$book` and `$word`."""
        bodies = defaultdict(list)
        for name in ("any", language):
            text = files(__package__).joinpath("grammars", f"{name}.txt").read_text("utf-8")
            for rule, body in re.findall(r"^(\w+) =(.*(?:\n .*)*)", text, re.MULTILINE):
                bodies[rule].append(body)
        self._rules = {
            rule: _parsed(iter([*_SYMBOL.findall(" | ".join(parts)), ")"]), "(")
            for rule, parts in bodies.items()
        }
        self._lists, self._random = lists, random.Random(seed)
        self._joiners = {self._rules[rule].rows[0][0] for rule in ("and", "with")}

    def log(self) -> list[Word]:
        words: list[Word] = []
        self._expand("$log", Tag(Kind.REMARK), words, [False])
        return words

    def _expand(self, element: _Element, tag: Tag, words: list[Word], starts: list[bool]) -> None:
        """`starts` holds whether the next word is the first of a phrase."""
        if isinstance(element, _Options):
            if element.opener == "[" and self._random.random() < 0.5:
                return
            if element.opener[0] == "{":
                tag, starts[0] = Tag(Kind[element.opener[1:]]), True
            elif element.opener == "<":
                tag = tag._replace(is_name=True)
            [row] = self._random.choices(element.rows, cum_weights=element.cumulative_weights)
            for part in row:
                self._expand(part, tag, words, starts)
        elif element[0] == "$" and element[1:] in self._rules:
            self._expand(self._rules[element[1:]], tag, words, starts)
        else:
            for word in self._words(element):
                # "Fish and chips" is two phrases, which the food table joins again if it can.
                if element == "$book" and word in self._joiners and not starts[0]:
                    words.append((word, Tag(Kind.REMARK)))
                    starts[0] = True
                else:
                    words.append((word, tag._replace(starts_phrase=starts[0] and bool(tag.kind))))
                    starts[0] = False

    def _words(self, element: str) -> list[str]:
        pick = self._random
        if element == "$strange":
            length = pick.randint(2, 4)
            return [
                "".join(pick.choice("bcdghklmnprstvz") + pick.choice("aeiou") for _ in "x" * length)
            ]
        if "$random" in element:
            return [
                _RANDOM.sub(lambda found: str(pick.randint(int(found[1]), int(found[2]))), element)
            ]
        text = pick.choice(self._lists[element[1:]]) if element[0] == "$" else element
        return [self._mistyped(word) for word in text.translate({171: "(", 187: ")"}).split()]

    def _mistyped(self, word: str) -> str:
        if len(word) < 5 or self._random.random() > _TYPO_CHANCE:
            return word
        at = self._random.randrange(1, len(word) - 1)
        slip = self._random.choice(["", word[at] * 2, self._random.choice(string.ascii_lowercase)])
        return word[:at] + slip + word[at + 1 :]


def _parsed(symbols: Iterator[str], opener: str) -> _Options:
    rows: list[list[_Element]] = [[]]
    weights = [1.0]
    while (symbol := next(symbols)) != _CLOSERS[opener[0]]:
        if symbol == "|":
            rows.append([])
            weights.append(1)
        elif re.fullmatch(r"\d+\*", symbol):
            weights[-1] = float(symbol[:-1])
        else:
            rows[-1].append(_parsed(symbols, symbol) if symbol[0] in _CLOSERS else symbol)
    return _Options(opener, rows, list(accumulate(weights)))
