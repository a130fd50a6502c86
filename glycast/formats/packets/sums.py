"""Whether the figures of a nutrition table bear one another out."""

from glycast.domain.packets import Nutrition

KJ_PER_KCAL = 4.184
# The factors that the EU's and the USA's labelling rules both start from, in kcal a gram.
_CARBS, _PROTEIN, _FAT, _FIBRE, _POLYOLS = 4, 4, 9, 2, 2.4
# Fibre need not be printed, and few foods have more than this share of it.
_USUAL_MOST_FIBRE = 0.06
# The carbs that an American label's "% Daily Value" is a share of, before 2016 and since.
_DAILY_CARBS_G = (300, 275)


def is_possible(nutrition: Nutrition, weight_g: float | None) -> bool:
    """No part is more than its whole, but for rounding."""
    slack_g = 1 + 0.02 * nutrition.carbs_g
    if max(nutrition.sugars_g or 0, nutrition.polyols_g or 0) > nutrition.carbs_g + slack_g:
        return False
    parts_g = nutrition.carbs_g + (nutrition.fat_g or 0) + (nutrition.protein_g or 0)
    return weight_g is None or parts_g <= weight_g + 1.5


def energy_agrees(nutrition: Nutrition, weight_g: float | None, is_coarse: bool) -> bool | None:
    """None if a figure that the sum needs is missing.

    `is_coarse` is for an American label, which rounds to whole grams and tens of kcal, and whose
    carbs include the fibre.
    """
    kcal, fat_g, protein_g = nutrition.kcal, nutrition.fat_g, nutrition.protein_g
    if kcal is None or fat_g is None or protein_g is None:
        return None
    least = most = _CARBS * nutrition.carbs_g + _PROTEIN * protein_g + _FAT * fat_g
    least -= _CARBS * (nutrition.polyols_g or 0)
    most -= (_CARBS - _POLYOLS) * (nutrition.polyols_g or 0)
    if is_coarse:
        least -= _CARBS * (nutrition.fibre_g or 0)
    elif nutrition.fibre_g is None:
        most += _FIBRE * _USUAL_MOST_FIBRE * (weight_g or 0)
    else:
        most += _FIBRE * nutrition.fibre_g
    slack = max(9, 0.06 * kcal) if is_coarse else max(2, 0.025 * kcal)
    return least - slack <= kcal <= most + slack


def daily_share_agrees(carbs_g: float, percent: float) -> bool:
    return any(
        abs(carbs_g - percent * daily / 100) <= 0.5 + daily / 200 for daily in _DAILY_CARBS_G
    )


def in_proportion(per_100: float, per_serving: float, serving_size: float) -> bool:
    rounding = 0.55 if per_serving == round(per_serving) else 0.1
    return abs(per_100 * serving_size / 100 - per_serving) <= rounding + 0.025 * per_serving
