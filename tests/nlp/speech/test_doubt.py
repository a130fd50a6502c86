import pytest

from glycast.nlp.lang import LANGUAGES
from glycast.nlp.speech.decoding import Hearing, Token
from glycast.nlp.speech.doubt import repeats_itself, with_rival_numbers
from glycast.nlp.speech.prompt import echoes_prompt, prompt_in


def hearing(*steps):
    """A step is a certain token, or the candidates with the chosen one first."""
    candidates = [{step: 1.0} if isinstance(step, str) else step for step in steps]
    tokens = [Token(next(iter(step)), step) for step in candidates]
    return Hearing("".join(token.text for token in tokens).strip(), tokens, -0.1, 0, True)


@pytest.mark.parametrize(
    ("steps", "text"),
    [
        (({" 15": 0.6, " 50": 0.3}, " units"), "15 or 50 units"),
        ((" took", {" four": 0.5, " 40": 0.2}, "."), "took four or 40."),
        (({" 15": 0.95, " 50": 0.04}, " units"), "15 units"),
        (({" four": 0.4, " 4": 0.39, " 40": 0.1}, " units"), "four units"),
        (({" 14": 0.6, " Four": 0.4}, " units"), "14 units"),
        (({" Four": 0.6, " 14": 0.4}, "teen", " units"), "Fourteen units"),
        (({" eighty": 0.6, " 85": 0.4}, " five", " grams"), "eighty five grams"),
        (({" one": 0.6, " 150": 0.4}, " hundred", " and", " fifty"), "one hundred and fifty"),
        (({" twenty": 0.6, " 22": 0.4}, "-", "two"), "twenty-two"),
        ((" 2", ".", {"5": 0.6, "9": 0.4}, " units"), "2.5 units"),
    ],
)
def test_a_close_call_between_two_numbers_is_shown_and_one_between_spellings_is_not(steps, text):
    assert with_rival_numbers(hearing(*steps)) == text


@pytest.mark.parametrize(
    ("text", "repeats"),
    [
        ("Six units. 6 units.", True),
        ("Toast and 4 units of insulin, 4 units of insulin", True),
        ("Toast and 4 units. 4 units.", True),
        ("Two slices of toast and two units of insulin.", False),
        ("", False),
    ],
)
def test_a_phrase_said_again_is_noticed(text, repeats):
    assert repeats_itself(text) is repeats


def test_the_prompt_holds_no_number_and_its_recital_is_noticed():
    assert not any(c.isdigit() for code in LANGUAGES for c in prompt_in(code))
    assert all(echoes_prompt(prompt_in(code).partition(",")[0], code) for code in LANGUAGES)
    assert echoes_prompt("I ate grams of carbs", "en")
    assert echoes_prompt("4 units of Lantus, Tresiba", "en")
    assert not echoes_prompt("I ate 40 grams of carbs, and took 4 units of insulin, Humalog.", "en")
