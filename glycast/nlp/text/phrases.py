"""From the tagger's marks on each token to the phrases of a log."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise, takewhile
from statistics import fmean

from glycast.nlp.doses.lookalikes import looks_like_glucose
from glycast.nlp.foods.terms import singular
from glycast.nlp.lang import say
from glycast.nlp.lang.dictionary import is_common_english
from glycast.nlp.parsed import Amount, Figure, Link, Nutrient, Phrase
from glycast.nlp.tagger.network import tagger
from glycast.nlp.tagger.tags import REMARK, Kind, Tag
from glycast.nlp.text.amounts import AMOUNT_WORDS, SIZES, UNITS, WEIGHTS, read_amount
from glycast.nlp.text.corrections import CORRECTION
from glycast.nlp.text.document import Doc, Span, Token, text_of
from glycast.nlp.text.patterns import NUMBER, norm_at, norms, numbers_in, value, word_set
from glycast.nlp.text.stance import SENTENCE_ENDS, clauses
from glycast.nlp.text.tokens import UNGLOSSED

FOOD_KINDS = (Kind.EAT, Kind.PART, Kind.WITHOUT, Kind.SKIP)
_EATEN = (Kind.EAT, Kind.PART, Kind.ATE)
_OF_SHARES = (Kind.ATE, Kind.LEFT, Kind.PER, Kind.WITHOUT)
_JOINERS = word_set("and with on in + , without no")
_MEASURES = frozenset([*UNITS, *WEIGHTS])
_NO_NAMES = AMOUNT_WORDS | word_set(
    "the my some about that it them all ( ) - : and only just top bottom middle size"
)
_OF_LIKENESS = word_set("size style flavour")
_LINKS = (
    (Link.PLUS, word_set("plus + another extra")),
    (Link.WITH, word_set("with")),
    (Link.ON, word_set("on in over inside")),
    (Link.BRACKET, word_set("( :")),
    (Link.AND, word_set("and")),
    (Link.COMMA, word_set(", - / =")),
)
_SHORTEST_SENTENCE, _SHORTEST_PROSE = 8, 14
_OF_SENTENCES = word_set("a an i my of for")
_LONGEST_LINK, _LONGEST_TRAIL = 3, 5
# Between these chances that a food was eaten, the tagger is not believed either way.
_SURELY_NOT, _SURELY = 0.2, 0.7


def is_prose(doc: Doc) -> bool:
    """Whole sentences, which part their foods with words and praise them."""
    if norm_at(doc, len(doc) - 1) == "." and doc[0].text[:1].isupper():
        small_words = sum(token.norm in _OF_SENTENCES for token in doc)
        return len(doc) >= _SHORTEST_SENTENCE and small_words > 1
    return len(doc) >= _SHORTEST_PROSE and sum(t.norm in ("a", "an", "i", "my") for t in doc) > 1


def mark_names(doc: Doc, names: Sequence[tuple[int, int]]) -> None:
    """A food's whole name is never cut in two, nor read as an amount: "7 up", "pot noodle"."""
    for start, end in sorted(names, key=lambda name: name[0] - name[1]):
        span = doc[start:end]
        named = [token for token in span if token.tag.is_name]
        is_joined = _JOINERS & set(norms(span[1:-1]))
        is_measure = span[0].norm in AMOUNT_WORDS and "of" in norms(span)
        if len(span) < 2 or not named or is_joined or is_measure or any(t.in_name for t in span):
            continue
        starts_phrase = span[0].tag.starts_phrase or not span[0].tag.kind
        for token in span:
            token.tag = named[-1].tag._replace(starts_phrase=starts_phrase and token is span[0])
            token.in_name = True


def mark_passed_over(doc: Doc, names: Sequence[tuple[int, int]]) -> None:
    """Words that the tagger took for a remark, where nothing else makes them one."""
    for clause in clauses(doc):
        words = [token for token in clause if not token.claim and token.word[:1].isalnum()]
        is_counted = len(words) > 1 and words[0].norm == NUMBER and not looks_like_glucose(words[0])
        free = words[is_counted:]
        named = [
            name for name in names if free and free[0].i <= name[0] and name[1] <= free[-1].i + 1
        ]
        is_name = free and (
            (free[0].i, free[-1].i + 1) in names or (named and all(map(_may_name, free)))
        )
        if is_name and not any(token.tag.kind for token in free):
            for token in doc[words[0].i : free[-1].i + 1]:
                token.tag = Tag(Kind.EAT, token is words[0], token.i >= free[0].i, eaten_chance=1)
    # A food's name that ends a list is one more of the list.
    for start, end in names:
        is_listed = norm_at(doc, start - 1) in ("with", "and") and start > 1
        is_last = norm_at(doc, end) in ("", ",", ".")
        is_free = not any(token.claim or token.tag.kind for token in doc[start:end])
        if is_listed and is_last and is_free and doc[start - 2].tag.kind is Kind.EAT:
            for token in doc[start:end]:
                token.tag = Tag(Kind.EAT, token.i == start, is_name=True, eaten_chance=1)
    # What follows a name with nothing between is more of it: "muller corner", "chicken cury".
    for before, token in pairwise(doc):
        is_free = not (token.claim or token.tag.kind or before.claim)
        is_food = any(start <= token.i < end for start, end in names) or not token.tag.is_familiar
        is_food |= norm_at(doc, token.i + 1) != "" and doc[token.i + 1].tag.is_name
        if (
            is_free
            and before.tag.is_name
            and before.tag.kind in FOOD_KINDS
            and is_food
            and _may_name(token)
        ):
            token.tag = before.tag._replace(starts_phrase=False)
    # "And a cap" names something, whatever it is.
    for before, token in pairwise(doc):
        is_bare = before.norm in ("a", "an") and before.tag.kind is Kind.EAT and not before.claim
        is_listed = before.norm in ("a", "an") and norm_at(doc, before.i - 1) in ("and", "+")
        is_listed = is_listed and before.i > 1 and doc[before.i - 2].tag.kind is Kind.EAT
        is_free = not (token.claim or token.tag.kind) and token.word.isalpha()
        is_last = norm_at(doc, token.i + 1) in ("", ",", ".")
        if is_free and is_listed and is_last and not tagger().is_seldom_in_names(token.word):
            before.tag, is_bare = Tag(Kind.EAT, starts_phrase=True, eaten_chance=1), True
        if is_bare and is_free:
            token.tag = before.tag._replace(starts_phrase=False, is_name=True)


def _may_name(token: Token) -> bool:
    """Verbs end German clauses, so there an unknown word after a food is no part of its name."""
    is_plain = token.word.isalpha() and token.norm.lstrip(UNGLOSSED) == token.word
    is_verb = token.doc.language == "de" and not token.tag.is_familiar
    is_english = (
        token.doc.language == "en" and not token.tag.is_familiar and is_common_english(token.word)
    )
    return is_plain and not (
        is_verb or is_english or token.norm in _JOINERS or tagger().is_seldom_in_names(token.word)
    )


def _join_hyphens(doc: Doc) -> None:
    """A hyphen with no space at either side is inside a word, as in "custard-filled"."""
    for left, hyphen, right in zip(doc, doc[1:], doc[2:], strict=False):
        is_inside = hyphen.text == "-" and not (left.has_space or hyphen.has_space)
        kinds = [t.tag.kind for t in (left, right) if t.tag.kind in FOOD_KINDS]
        if not (is_inside and kinds and right.word.isalpha()) or right.norm[0] == "<":
            continue
        is_amount = left.norm == NUMBER or {left.norm, right.norm} & {*SIZES, "size"}
        is_name = not is_amount or left.in_name
        starts_phrase = left.tag.starts_phrase or not left.tag.kind
        rest = takewhile(lambda t: t.tag.kind and not t.tag.starts_phrase, doc[right.i + 1 :])
        for token in list(rest):
            token.tag = token.tag._replace(kind=kinds[0])
        chance = max(left.tag.eaten_chance, right.tag.eaten_chance)
        for token in (left, hyphen, right):
            starts = starts_phrase and token is left
            token.tag = Tag(kinds[0], starts, is_name, chance, token.tag.is_familiar)


def mend_tags(doc: Doc) -> None:
    """What no log can mean is put right, whatever the tagger made of it."""
    # In a terse log a hyphen may part two foods.
    if is_prose(doc):
        _join_hyphens(doc)
    for token in doc:
        before, after = norm_at(doc, token.i - 1), norm_at(doc, token.i + 1)
        earlier = doc[token.i - 1].tag if token.i else REMARK
        is_glucose = (
            token.norm == NUMBER and looks_like_glucose(token) and token.tag.kind is Kind.EAT
        )
        is_glucose &= after in (NUMBER, "-", ",", "a", "an") and before != "("
        if is_glucose or (token.norm == "," and token.tag.kind in FOOD_KINDS):
            token.tag = REMARK
        elif _is_bound_to_last(token) and earlier.kind and not token.tag.kind:
            token.tag = earlier._replace(starts_phrase=False, is_name=False)
        elif (
            token.norm == "shared" and not token.tag.kind and {"with", "between"} & {*norms(doc)}
        ) or (token.norm in SIZES and not token.tag.kind and _is_size_of_last(token)):
            token.tag = Tag(Kind.ATE, starts_phrase=True, eaten_chance=1)
        elif token.norm in _OF_LIKENESS and earlier.is_name and not token.in_name:
            _unmark_likeness(token)
        elif token.norm in ("or", "to", "-") and before == after == NUMBER and earlier.kind:
            for part in doc[token.i : token.i + 2]:
                part.tag = earlier._replace(starts_phrase=False, is_name=part.in_name)
        elif token.norm in ("no", "without") and earlier.is_name and token.tag.kind is Kind.EAT:
            _mark_without(token)
        elif token.tag.is_name and _is_measure(token):
            token.tag = token.tag._replace(is_name=False)
        elif (
            token.norm == NUMBER and before == "of" and _follows_name(token) and after in _MEASURES
        ):
            # "A sandwich of 2 slices of bread."
            doc[token.i - 1].tag = REMARK
            for part in takewhile(lambda t: t.tag.kind and not t.tag.starts_phrase, doc[token.i :]):
                part.tag = part.tag._replace(kind=Kind.PART)


def _mark_without(denial: Token) -> None:
    """ "Burger no bun" is no food's name, as "no added sugar" may be."""
    rest = takewhile(lambda t: t.tag.kind and not t.tag.starts_phrase, denial.doc[denial.i + 1 :])
    if not denial.in_name:
        for token in list(rest):
            token.tag = token.tag._replace(kind=Kind.WITHOUT)
        denial.tag = REMARK


def _is_size_of_last(token: Token) -> bool:
    """ "A baked potato, a big one"."""
    doc, after = token.doc, token.doc[token.i + 1 : token.i + 2]
    is_size = any(t.norm in ("serving", "size") or t.word == "one" for t in after)
    return is_size and any(earlier.tag.is_name for earlier in doc[: token.i])


def _unmark_likeness(token: Token) -> None:
    """In "crumble, normal pudding size" and "crisps, cheese flavour" no second food is named."""
    doc = token.doc
    start = max((t.i for t in doc[: token.i] if t.tag.starts_phrase), default=0)
    is_last = not any(later.tag.is_name for later in doc[token.i + 1 : token.i + 2])
    if (
        is_last
        and norm_at(doc, start - 1) in (",", "(", "-")
        and any(t.tag.is_name for t in doc[:start])
    ):
        for word in doc[start : token.i + 1]:
            word.tag = REMARK


def _is_bound_to_last(token: Token) -> bool:
    before = norm_at(token.doc, token.i - 1)
    is_count = token.norm == NUMBER and before == "x" and norm_at(token.doc, token.i + 1) != "unit"
    return is_count or (token.norm in WEIGHTS and before == NUMBER)


def _is_measure(token: Token) -> bool:
    """The first words of "loaf of bread"."""
    doc = token.doc
    starts_name = not (token.i and doc[token.i - 1].tag.is_name)
    is_unit = token.norm in UNITS and norm_at(doc, token.i + 1) == "of"
    is_its_of = token.norm == "of" and norm_at(doc, token.i - 1) in UNITS
    is_unit |= (
        token.norm in UNITS
        and norm_at(doc, token.i - 1) == NUMBER
        and any(later.tag.is_name for later in doc[token.i + 1 : token.i + 2])
    )
    return starts_name and (is_unit or is_its_of) and not token.in_name


def _follows_name(token: Token) -> bool:
    """And has a name of its own after it."""
    doc = token.doc
    rest = list(takewhile(lambda t: t.tag.kind and not t.tag.starts_phrase, doc[token.i :]))
    return token.i > 1 and doc[token.i - 2].tag.is_name and any(t.tag.is_name for t in rest)


def tagged_runs(doc: Doc) -> list[list[Token]]:
    """The tokens of each phrase. What another reader has claimed is in none."""
    runs: list[list[Token]] = []
    for token in doc:
        if token.claim or not token.tag.kind:
            continue
        last = runs[-1][-1] if runs else None
        is_alike = last and (last.tag.kind in FOOD_KINDS) == (token.tag.kind in FOOD_KINDS)
        is_next = last and last.i == token.i - 1
        goes_on = (is_alike and not token.tag.starts_phrase) or (last and _awaits(runs[-1], token))
        if is_next and (goes_on or _is_bound_to_last(token)):
            runs[-1].append(token)
        else:
            runs.append([token])
    return runs


def _awaits(run: list[Token], token: Token) -> bool:
    """An amount goes with the name or measure that follows it."""
    is_amount = all(t.tag.kind in _EATEN and not t.tag.is_name for t in run)
    return is_amount and token.tag.kind in _EATEN and token.norm not in (NUMBER, "a", "an", "the")


def read_phrases(doc: Doc, runs: list[list[Token]], figures: list[Phrase]) -> list[Phrase]:
    """In the order of the log, each with its link to the one before."""
    found = [(phrase, run[-1].i + 1) for run in runs if (phrase := _phrase(run))]
    found += ((figure, _claim_end(doc, figure.start)) for figure in figures)
    phrases, last_end = [], 0
    for phrase, end in sorted(found, key=lambda pair: pair[0].start):
        between = doc[last_end : phrase.start]
        link = _link(between) if last_end else Link.NEW
        link = Link.PLUS if last_end and doc[phrase.start].norm == "more" else link
        loose = takewhile(lambda t: not (t.claim or t.tag.kind), doc[end : end + _LONGEST_TRAIL])
        trail = [*dropwhile(lambda t: t.norm in _JOINERS, reversed([*loose]))][::-1]
        phrases.append(
            replace(phrase, link=link, joint=_spelled_out(between), trailing=text_of(trail))
        )
        last_end = end
    return phrases


def _claim_end(doc: Doc, start: int) -> int:
    return next((token.i for token in doc[start:] if token.claim != doc[start].claim), len(doc))


def _phrase(run: list[Token]) -> Phrase | None:
    kinds = [token.tag.kind for token in run]
    kind = max(reversed(kinds), key=kinds.count)
    # A figure's words are closed, so with any other it is a food: "2 glucotabs".
    if kind is Kind.FIGURE and any(
        _may_name(t) and t.norm not in _NO_NAMES | {"carbs"} for t in run
    ):
        kind = Kind.EAT
    kind = Kind.ATE if kind in (Kind.FIGURE, Kind.PER) and "x" in norms(run) else kind
    name = list(_name(run))
    name = (
        []
        if all(token.norm in (*SIZES, "both", "size") and not token.in_name for token in name)
        else name
    )
    if not name and kind in (Kind.EAT, Kind.PART):
        name = [token for token in run if token.in_name or token.norm not in _NO_NAMES]
    # A footlong is twice the sandwich that the rest of its name gives.
    rest = [token for token in run if token not in name or token.norm == "footlong"]
    name = [token for token in name if token.norm != "footlong" or len(name) < 3]
    # "Both bars" and "one finger" are amounts of what was named before.
    if (
        kind is Kind.EAT
        and rest
        and len(name) == 1
        and name[0].norm in UNITS
        and _follows_food(run)
    ):
        kind, name, rest = Kind.ATE, [], run
    is_share = any(token.norm == NUMBER and value(token) < 1 for token in run)
    kind = (
        Kind.ATE
        if kind in (Kind.EACH, Kind.YIELD, Kind.FIGURE)
        and is_share
        and (kind is not Kind.FIGURE or len(run) == 1)
        and run[0].norm == NUMBER
        else kind
    )
    amount = read_amount(rest, name[0].i if name else None, kind in _OF_SHARES)
    # The "a" of "a filling of potatoes" counts no potatoes.
    is_of_other = "of" in norms(rest) and not (AMOUNT_WORDS - {"a", "an", "of"}) & set(norms(rest))
    if (
        is_of_other
        and is_prose(run[0].doc)
        and kind in FOOD_KINDS
        and norm_at(run[0].doc, run[0].i - 1) != "and"
    ):
        amount = Amount()
    chance = fmean(token.tag.eaten_chance for token in name or run)
    said = text_of(run)
    said += ")" * (said.count("(") > said.count(")"))
    phrase = Phrase(kind, run[0].i, said, is_in_prose=is_prose(run[0].doc))
    if kind is Kind.FIGURE:
        numbers = numbers_in(token for token in run if token.word != "one")
        is_bare = len(numbers) == 1 and set(norms(run)) <= {NUMBER, "about", "g"}
        # With no unit and no nutrient, it may as well be a glucose value.
        figure = Figure(Nutrient.CARBS, numbers[0]) if is_bare else None
        return replace(phrase, figure=figure, is_doubtful=True) if numbers else None
    if name and singular(name[-1].word) != name[-1].word:
        amount = replace(amount, quantity=replace(amount.quantity, is_plural=True))
    is_doubtful = kind in (Kind.EAT, Kind.PART, Kind.SKIP) and _SURELY_NOT < chance < _SURELY
    text = " ".join(map(_spelled_out, _adjacent(name)))
    portion = text_of(t for t in rest if t.norm in AMOUNT_WORDS - {"of"})
    portion = "1" if norms(rest) in (["a"], ["an"]) else portion
    phrase = replace(
        phrase,
        is_crust="crust" in norms(name),
        is_left=norm_at(run[0].doc, run[0].i - 1) == "left",
        is_serving="serving" in norms(rest),
        is_definite=rest[:1] == run[:1] and run[0].norm == "the",
    )
    return replace(phrase, name=text, amount=amount, portion=portion, is_doubtful=is_doubtful)


def _follows_food(run: list[Token]) -> bool:
    doc = run[0].doc
    is_listed = norm_at(doc, run[0].i - 1) in ("and", "+", "with", "plus") or run[0].norm == "a"
    return not is_listed and any(token.tag.is_name for token in doc[: run[0].i])


def _name(run: list[Token]) -> Iterator[Token]:
    for token in run:
        doc = token.doc
        is_weight = (token.norm == NUMBER and norm_at(doc, token.i + 1) in WEIGHTS) or (
            token.norm in WEIGHTS and norm_at(doc, token.i - 1) == NUMBER
        )
        # "My daughter's" is no part of a name, and a word that is often in one may be.
        is_remark = (
            not token.in_name and token.text.endswith("'s") and norm_at(doc, token.i - 1) == "my"
        )
        is_strange = (
            token.word.isalpha()
            and token.norm not in _NO_NAMES
            and not tagger().is_seldom_in_names(token.word)
        )
        is_strange &= not token.tag.is_familiar or not is_prose(doc)
        is_strange &= token.norm not in ("or", "to")
        is_strange |= token.text.endswith("%") or (
            token.norm in SIZES and norm_at(doc, token.i + 1) == "crust"
        )
        is_name = (token.tag.is_name and not is_remark) or (
            is_strange and token.tag.kind in FOOD_KINDS
        )
        if is_name and not is_weight and (token.norm != NUMBER or token.in_name):
            yield token


def _spelled_out(tokens: Iterable[Token]) -> str:
    """With words that ran together parted, and the word for "and" in place of "&", "+" or "n"."""
    text = ""
    for token in tokens:
        word = token.text
        if token.norm in ("and", "+"):
            word = f" {say('and', token.doc.language)} "
        elif token.word in ("w", "w/"):
            word = f" {say('with', token.doc.language)} "
        text += " " * (text[-1:].isalpha() and word[:1].isalpha()) + word + " " * token.has_space
    return " ".join(text.split())


def _adjacent(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for at, token in enumerate(tokens, 1):
        if at == len(tokens) or tokens[at].i != token.i + 1:
            yield tokens[start:at]
            start = at


def _link(between: Span) -> Link:
    if any(token.claim == CORRECTION for token in between):
        return Link.INSTEAD
    words = {token.norm for token in between if not token.claim} - {")"}
    # A word or two that the tagger passed over may be of a name: "air popped popcorn".
    is_bare = all(
        t.word.isalpha() and not t.claim and not tagger().is_seldom_in_names(t.word)
        for t in between
    )
    if len(between) < _LONGEST_LINK and is_bare and not words & _JOINERS:
        return Link.NEXT
    if len(between) == 1 and between[0].norm == ")":
        return Link.COMMA
    if words & SENTENCE_ENDS or len(between) > _LONGEST_LINK + 1:
        return Link.NEW
    link = next((link for link, cues in _LINKS if words & cues), Link.NEW)
    is_brief = len(between) <= _LONGEST_LINK or link is Link.WITH
    return link if is_brief else Link.NEW
