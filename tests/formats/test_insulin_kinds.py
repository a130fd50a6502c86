import pytest

from glycast.formats.insulin_kinds import kind_named

NAMES = {
    "bolus": "FIASP|Afrezza|Humulin R|Fast-Acting|Rapid-Acting|Schnell wirkend|Ins. rapide",
    "long_acting": "Tresiba|Toujeo|Long-Acting|Acción prolongada|Insu largos|Breakfast Lantus",
    "intermediate": "Insulatard|Humulin N|Humulin I|Insuman Basal|Novolin NPH|intermediate",
    "premixed": "Humalog Mix25|NovoMix 30|Novolin 70/30|Humulin M3|Insuman Comb|Mischinsulin",
    "unknown": "|unknown|Insulin|Humulin|Night",
}


@pytest.mark.parametrize("kind", NAMES)
def test_an_insulin_is_known_by_its_brand_or_its_action_and_otherwise_not_guessed(kind):
    assert [name for name in NAMES[kind].split("|") if kind_named(name) != kind] == []
