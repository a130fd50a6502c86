"""A label's figures are sure only where they bear one another out."""

import pytest
from PIL import Image

from glycast.formats.packets.label_table import read_label
from glycast.formats.packets.labels import read_photo
from glycast.formats.packets.printed import Printed
from tests.support.packet_photos import GRANOLA

GERMAN = (
    ("Nährwerte", "pro 100 ml"),
    ("Brennwert", "197 kJ / 47 kcal"),
    ("Fett", "1,5 g"),
    ("Kohlenhydrate", "4,9 g"),
    ("davon Zucker", "4,9 g"),
    ("Eiweiß", "3,4 g"),
)
AMERICAN = (
    ("Nutrition Facts",),
    ("Serving size 2/3 cup (55g)",),
    ("Calories", "230"),
    ("Total Fat 8g", "10%"),
    ("Total Carbohydrate 37g", "13%"),
    ("Dietary Fiber 4g", "14%"),
    ("Protein 3g",),
)


def printed(rows, **misread):
    wrong = dict(misread.values())
    return [
        Printed(wrong.get(cell, cell), x + 8 * len(cell), 50 * line, 16 * len(cell), 30)
        for line, row in enumerate(rows)
        for x, cell in zip((0, 420, 760), row, strict=False)
    ]


def test_the_column_for_100_is_found_on_either_side():
    for rows in (GRANOLA, [(name, serving, hundred) for name, hundred, serving in GRANOLA]):
        packet = read_label(printed(rows))
        assert (packet.per_100.carbs_g, packet.serving_size, packet.adds_up) == (61, 45, True)


def test_small_print_may_lose_a_name_s_letter_or_another_figure_s_decimal_mark():
    slips = {"name": ("Kohlenhydrate", "Kohienbydrate"), "protein": ("3,4 g", "34 g")}
    packet = read_label(printed(GERMAN, **slips))
    assert (packet.per_100.carbs_g, packet.per_100.protein_g, packet.adds_up) == (4.9, 3.4, True)


def test_a_drink_s_decimal_commas_and_millilitres():
    packet = read_label(printed(GERMAN))
    assert (packet.per_100.carbs_g, packet.unit, packet.adds_up) == (4.9, "ml", True)


def test_an_american_label_is_for_its_serving():
    packet = read_label(printed(AMERICAN))
    assert (packet.per_serving.carbs_g, packet.serving_size, packet.adds_up) == (37, 55, True)
    assert packet.per_100.carbs_g == pytest.approx(67.27)


@pytest.mark.parametrize(
    ("rows", "misread"),
    [
        (GRANOLA, ("61.0g", "6.10g")),
        (GRANOLA, ("61.0g", "63.0g")),
        (GERMAN, ("4,9 g", "49 g")),
        (GERMAN, ("pro 100 ml", "pro")),
        (AMERICAN, ("Total Carbohydrate 37g", "Total Carbohydrate 87g")),
    ],
)
def test_a_misread_figure_or_heading_does_not_add_up(rows, misread):
    assert not read_label(printed(rows, slip=misread)).adds_up


def test_a_row_that_has_taken_in_the_line_below_is_not_read():
    runs = [run._replace(x=min(run.x, 260)) for run in printed(GERMAN)]
    [carbs, _] = (run for run in runs if run.text == "4,9 g")
    assert read_label(runs).adds_up
    assert read_label([*runs, carbs._replace(y=carbs.y + 5)]) is None


def test_a_serving_s_size_that_no_two_looks_agree_on_is_not_sure():
    sizes = iter(("55", "65", "85"))

    def read_text(_):
        return printed(AMERICAN, slip=(AMERICAN[1][0], f"Serving size 2/3 cup ({next(sizes)}g)"))

    assert not read_photo(Image.new("RGB", (1000, 400)), read_text).packet.adds_up
