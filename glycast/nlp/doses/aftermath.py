"""What the rest of a log says about a dose: "but the pen leaked", "so took them late"."""

from collections.abc import Iterator
from enum import Enum, auto

from spacy.tokens import Doc, Token

from glycast.nlp.doses.mentions import DOSE, Mention
from glycast.nlp.doses.wording import CIRCUMSTANCES, TOOK, unexplained
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import terms, word_set
from glycast.nlp.meal.filler import is_common_english, is_filler
from glycast.nlp.text.patterns import NUMBER, norm_at, norms
from glycast.nlp.text.stance import CLAUSE_BREAKS, DOSING_VERBS, SENTENCE_ENDS

_WARNINGS = word_set("""
    cancelled canceled failed leaked leaking occlusion blocked empty squirted wasted spilled mistake
    accident accidentally wrong kidding joking suggested suggests recommended recommends prescribed
    says said advised daily every per each usually normally needed enough ignore delete undo twice
    double split extended expired maybe probably think guess unsure remember dream dreamt example
    plan pending ready drawn dialled dialed last ago years months weeks ages next tried until unless
""")
_DEVICES = word_set("pen pump pod needle syringe site cannula cartridge")
_ABOUT_THE_DOSE = DOSING_VERBS | word_set(
    "take inject give it them yet sure go went happen do true"
)
_UNTAKEN = word_set("take taken took inject injected given delivered")
_NEGATIONS = word_set("not never forgot none nothing")
_ABOUT_EATING = word_set("eat eaten eating hungry finish")
_CONTRASTS = word_set("but although though")


class Verdict(Enum):
    STANDS = auto()
    DOUBTED = auto()
    TAKEN_BACK = auto()


def later_verdict(doc: Doc, mention: Mention, table: FoodTable) -> Verdict:
    own, *later = _clauses(doc, mention)
    later = [clause for clause in later if clause and not _is_about_food(clause, table)]
    for words in map(norms, [own, *later[:1]]):
        if _denies(words) and _UNTAKEN & set(words) and not {"sure", "if", "remember"} & set(words):
            return Verdict.TAKEN_BACK
    is_doubted = _may_lie_ahead(doc, mention, own) or any(map(_tells_of_trouble, later))
    is_doubted = is_doubted or any(_is_beside_the_point(token, table) for token in own)
    for words in map(norms, [own, *later]):
        is_doubted = is_doubted or bool(_WARNINGS & set(words)) or _denies(words)
    return Verdict.DOUBTED if is_doubted else Verdict.STANDS


def _may_lie_ahead(doc: Doc, mention: Mention, own: list[Token]) -> bool:
    """As in "4 units should do", "taking 6 units with dinner later" and "taking 5 with me"."""
    words = set(norms(own))
    is_ongoing = any(word.endswith("ing") and word in TOOK for word in norms(doc[: mention.start]))
    return bool(words & {"should", "would"} or (is_ongoing and words & {"later", "me", "when"}))


def _is_beside_the_point(token: Token, table: FoodTable) -> bool:
    """An everyday word that is neither food nor small talk: "for pizza in Rome"."""
    word = token.norm_
    is_known = is_filler(word) or all(map(table.knows, terms(word))) or word in CIRCUMSTANCES
    return bool(unexplained([token])) and is_common_english(word) and not is_known


def _clauses(doc: Doc, mention: Mention) -> Iterator[list[Token]]:
    """The rest of the dose's own clause, then the later ones up to that of the next dose."""
    clause: list[Token] = []
    is_own = True
    for token in doc[mention.end :]:
        if token.ent_type_ == DOSE:
            yield clause if is_own or "it" in norms(clause[:1]) else []
            return
        if token.norm_ in CLAUSE_BREAKS or (is_own and token.norm_ == "and"):
            yield clause
            clause, is_own = [], False
        elif not token.ent_type:
            clause.append(token)
    yield clause


def _is_about_food(clause: list[Token], table: FoodTable) -> bool:
    words = set(norms(unexplained(clause))) - _WARNINGS - _ABOUT_THE_DOSE
    names_food = any(table.is_food(term) for word in words for term in terms(word))
    return bool(_ABOUT_EATING & set(norms(clause))) or (
        names_food and not _DEVICES & set(norms(clause))
    )


def _tells_of_trouble(clause: list[Token]) -> bool:
    """Words that are not known to be harmless, about the dose itself or what gave it."""
    words = set(norms(clause))
    is_contrast = norm_at(clause[0].doc, clause[0].i - 1) in _CONTRASTS
    is_about_it = words & _DEVICES or clause[0].norm_ in ("it", "they", "some", "most")
    is_about_it = is_about_it or (is_contrast and words & {"it", "them"})
    return bool(is_about_it and unexplained(clause))


def _denies(words: list[str]) -> bool:
    negation = next((i for i, word in enumerate(words) if word in _NEGATIONS), None)
    if negation is None:
        return False
    rest = words[negation + 1 :]
    return not rest or bool(_ABOUT_THE_DOSE & set(rest))


def was_taken_after_all(doc: Doc, mention: Mention) -> bool:
    """ "Forgot my 6 units, so took them late"."""
    for token in doc[mention.end :]:
        if token.ent_type_ == DOSE:
            return False
        following = doc[token.i + 1 : token.i + 2]
        is_of_it = set(norms(following)) <= {"it", "them", "now", NUMBER} | SENTENCE_ENDS
        is_of_it &= not any(later.ent_type_ == DOSE for later in following)
        is_denied = norm_at(doc, token.i - 1) in _NEGATIONS
        if token.norm_ in DOSING_VERBS and is_of_it and not is_denied:
            return True
    return False
