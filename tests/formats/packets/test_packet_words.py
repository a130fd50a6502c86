"""Barcodes and amounts among a log's words."""

import random

import pytest

from glycast.formats.packets import barcodes, eaten
from glycast.formats.packets.eaten import Measure


@pytest.mark.parametrize(
    ("typed", "barcode"),
    [
        ("4 006381 333931", "4006381333931"),
        ("036000291452", "0036000291452"),
        ("00036000291452", "0036000291452"),
        ("96385074", "96385074"),
        ("04252614", "0042100005264"),
        ("4006381333932", None),
        ("000000000000", None),
    ],
)
def test_a_barcode_has_one_spelling_and_a_right_check_digit(typed, barcode):
    [code] = barcodes.typed_in(f"half of {typed}, 4 units").codes
    assert barcodes.normalised(code) == barcode


def test_dates_and_decimals_are_no_barcodes():
    assert barcodes.typed_in("on 20260301 I had 0.333333333333 cups").codes == []


@pytest.mark.parametrize(
    ("text", "count", "measure", "rest"),
    [
        ("I ate 80g", 80, Measure.GRAMS, "I ate X"),
        ("1,5 Portionen und 4 IE", 1.5, Measure.SERVINGS, "X und 4 IE"),
        ("4 units and half of it", 0.5, Measure.PACKS, "4 units and X"),
        ("la mitad del paquete", 0.5, Measure.PACKS, "X"),
        ("33 cl il y a 10 minutes", 330, Measure.MILLILITRES, "X il y a 10 minutes"),
        ("două porții", 2, Measure.SERVINGS, "X"),
        ("3 of these", 3, Measure.PIECES, "X"),
    ],
)
def test_an_amount_of_no_named_food_is_the_packet_s(text, count, measure, rest):
    left, amount = eaten.anywhere(text, "X")
    assert (amount.quantity, amount.measure, left) == (count, measure, rest)


@pytest.mark.parametrize(
    "text",
    ["4", "4 units and a half", "took 4, half", "30 g carbs", "200 ml milk", "half an hour ago"],
)
def test_doses_times_and_other_foods_are_left_to_the_parser(text):
    assert eaten.anywhere(text, "X") == (text, None)


def test_no_jumble_of_words_loses_a_dose_or_raises():
    words = [
        "4",
        "1/2",
        "0,5",
        "half",
        "a",
        "the",
        "of",
        "it",
        "g",
        "ml",
        "can",
        "units",
        "and",
        ",",
        "x",
        "servings",
        "İ",
        "\u017fix",
        "96385074",
    ]
    for seed in range(2000):
        pick = random.Random(seed).choices
        text = f"{' '.join(pick(words, k=4))} 7 units {' '.join(pick(words, k=4))}"
        marked = barcodes.typed_in(text).marked
        read = eaten.beside_barcode if barcodes.MARK in marked else eaten.anywhere
        assert "7 units" in read(marked, "X")[0], text
