"""Where one food ends and the next begins: "fish and chips" is one, "toast butter" two."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from glycast.nlp.foods.food import Food, Role
from glycast.nlp.lang import glossary, say
from glycast.nlp.meal.pantry import Pantry
from glycast.nlp.meal.serving import is_stated, is_weighed
from glycast.nlp.meal.spelled_out import spelled_out
from glycast.nlp.parsed import Amount, Link, Phrase
from glycast.nlp.tagger.tags import Kind

_FOODS = (Kind.EAT, Kind.PART, Kind.SKIP)
_JOINING = (Link.AND, Link.WITH, Link.ON, Link.PLUS, Link.NEXT)
_APPOSED = (Link.NEXT, Link.COMMA, Link.BRACKET)
_MOST_JOINED = 4
_WEIGHED_ALONE = (Role.STARCH, Role.BREAD, Role.CEREAL)
_FLAVOURS = (Role.PLAIN, Role.SWEET)
_FILLED = (Role.DISH, Role.SWEET, Role.SANDWICH, Role.DRINK)
_MAINS = (Role.DISH, Role.SANDWICH, Role.BREAD, Role.DRINK, Role.CEREAL)
_ADDED = (Role.PLAIN, Role.TOPPING)
_SOLD_IN_FLAVOURS = ("yogurt", "bar", "dessert", "snack", "soft drink", "shake")
_SURE, _VERY_SURE = 0.5, 0.9
_MOST_SPLITS = 4


def named_foods(phrases: Sequence[Phrase], pantry: Pantry) -> Iterator[Phrase]:
    """The phrases again, each food's being one whole name."""
    phrases = _with_descriptions(
        list(spelled_out([_unpraised(p, pantry) for p in phrases], pantry)), pantry
    )
    start = 0
    while start < len(phrases):
        runs = (phrases[start:end] for end in range(start + _MOST_JOINED, start + 1, -1))
        joined = ((run, one) for run in runs if len(run) > 1 and (one := _as_one(run, pantry)))
        run, phrase = next(joined, ([phrases[start]], phrases[start]))
        yield from _apart(phrase, pantry, _MOST_SPLITS) if phrase.kind in _FOODS else [phrase]
        start += len(run)


def _unpraised(phrase: Phrase, pantry: Pantry) -> Phrase:
    """Without the first words of "refreshing cold lemonade", which say nothing of its carbs."""
    words = phrase.name.split()
    while (
        phrase.is_in_prose
        and len(words) > 1
        and words[0].lower() in _praise(pantry.locale.language)
    ):
        words.pop(0)
    return replace(phrase, name=" ".join(words))


@cache
def _praise(language: str) -> frozenset[str]:
    return frozenset(words[0] for words, norms in glossary(language).items() if norms == ("tasty",))


def _with_descriptions(phrases: Sequence[Phrase], pantry: Pantry) -> list[Phrase]:
    """Words that only describe a food go with the food beside them: "rice, 100 g, dry"."""
    found: list[Phrase] = []
    for phrase in phrases:
        last = found[-1] if found and found[-1].kind in _FOODS and found[-1].name else None
        is_amount = phrase.kind is Kind.EAT and not phrase.name and phrase.link in _APPOSED
        if last and is_amount and not is_stated(last.amount.quantity):
            said = f"{last.said} {phrase.said}"
            phrase = replace(
                found.pop(),
                said=said,
                amount=phrase.amount,
                portion=phrase.portion,
                trailing=phrase.trailing,
            )
            last = None
        # "Rice, 100 g, dry."
        is_past_amount = len(found) > 1 and not found[-1].name and found[-2].kind in _FOODS
        if is_past_amount and pantry.changes_carbs(phrase.name) and not pantry.food(phrase.name):
            found[-2] = replace(found[-2], name=f"{found[-2].name} {phrase.name}")
            continue
        if (
            last
            and phrase.kind in _FOODS
            and (last.kind is Kind.SKIP) == (phrase.kind is Kind.SKIP)
        ):
            one = _described(last, phrase, pantry) or _run_on(last, phrase, pantry)
            phrase, found = (one, found[:-1]) if one else (phrase, found)
        if phrase.kind in (*_FOODS, Kind.ATE) and pantry.changes_carbs(phrase.trailing):
            words = [word for word in phrase.trailing.split() if pantry.changes_carbs(word)]
            state = " ".join(words).strip(",.()") or phrase.trailing.strip(",.() ")
            if phrase.kind in _FOODS:
                phrase = replace(phrase, name=f"{phrase.name} {state}")
            elif last:
                found[-1] = replace(last, name=f"{last.name} {state}")
        found.append(phrase)
    return found


def _described(first: Phrase, second: Phrase, pantry: Pantry) -> Phrase | None:
    """The two as one, if only one of them names a food."""
    are_foods = [
        bool(pantry.candidates(p.name) or pantry.own.has_word(p.name)) for p in (first, second)
    ]
    # "Cocido" is a stew, but after a food it says that that was cooked.
    are_foods[1] &= not (" " not in second.name and pantry.changes_carbs(second.name))
    if are_foods[0] == are_foods[1] or not second.name or pantry.own.saved(first.name):
        return None
    food, words = (first, second) if are_foods[0] else (second, first)
    if not all(pantry.table.has_word(word, pantry.locale) for word in words.name.split()):
        return None
    is_measured = is_stated(words.amount.quantity)
    is_apart = second.link is Link.WITH or (second.link is Link.AND and words is second)
    if is_measured and (is_apart or is_stated(food.amount.quantity)):
        return None
    joint = second.joint if second.link in (Link.AND, Link.NEXT) else ""
    amount = words.amount if is_weighed(words.amount.quantity) else food.amount
    return replace(
        food,
        start=first.start,
        link=first.link,
        joint=first.joint,
        name=" ".join(filter(None, [first.name, joint, second.name])),
        said=" ".join(filter(None, [first.said, second.joint, second.said])).replace(" ,", ","),
        amount=amount,
        trailing=second.trailing,
    )


def _run_on(first: Phrase, second: Phrase, pantry: Pantry) -> Phrase | None:
    """Two with nothing to part them are one if a food explains both: "belvita 4 biscuits"."""
    are_measured = [is_stated(phrase.amount.quantity) for phrase in (first, second)]
    if second.link is not Link.NEXT or all(are_measured) or not second.name:
        return None
    if pantry.own.saved(first.name) or pantry.own.saved(second.name):
        return None
    name = " ".join(filter(None, [first.name, second.joint, second.name]))
    best, alone = next(iter(pantry.candidates(name)), None), pantry.food(first.name)
    if best is None or alone is None:
        return None
    is_explained = not best.unmatched and best.confidence > _SURE
    is_its_kind = (
        (other := pantry.food(second.name))
        and other.group == alone.group
        and (alone.is_fixed or are_measured[1])
    )
    is_its_kind = is_its_kind or (
        other and are_measured[1] and other.group.role is alone.group.role is Role.SWEET
    )
    if are_measured[1] and not is_its_kind and not pantry.is_whole_name(name):
        return None
    if not is_explained and not is_its_kind and not _is_flavour_of(alone, second.name, pantry):
        return None
    measured = second if are_measured[1] else first
    return replace(
        first,
        name=name if is_explained else first.name,
        said=" ".join(filter(None, [first.said, second.joint, second.said])),
        amount=measured.amount,
        portion=measured.portion,
        trailing=second.trailing,
    )


def _is_flavour_of(food: Food, words: str, pantry: Pantry) -> bool:
    """Whether words that follow its name say which kind it is: "clif bar chocolate chip"."""
    other = pantry.food(words)
    is_flavour = other is not None and other.group.role in (*_FLAVOURS, Role.TOPPING)
    is_packaged = food.is_fixed or food.group.name in _SOLD_IN_FLAVOURS
    return is_flavour and is_packaged and not (other and other.is_fixed)


def _as_one(run: Sequence[Phrase], pantry: Pantry) -> Phrase | None:
    first, *rest = run
    if first.kind not in _FOODS or not all(map(_may_continue, rest)) or not first.name:
        return None
    if any((phrase.kind is Kind.SKIP) != (first.kind is Kind.SKIP) for phrase in rest):
        return None
    if any(is_stated(phrase.amount.quantity) for phrase in rest):
        return None
    name = " ".join([first.name, *(f"{phrase.joint} {phrase.name}".strip() for phrase in rest)])
    said = " ".join([first.said, *(f"{phrase.joint} {phrase.said}".strip() for phrase in rest)])
    if not pantry.own.saved(name) and not _is_one_dish(name, run, pantry):
        return None
    return replace(first, name=name, said=said)


def _may_continue(phrase: Phrase) -> bool:
    is_linked = phrase.link in _JOINING and phrase.kind in _FOODS
    return bool(phrase.name) and (is_linked or phrase.kind is Kind.WITHOUT)


def _is_one_dish(name: str, run: Sequence[Phrase], pantry: Pantry) -> bool:
    alone, quantity = pantry.food(run[0].name), run[0].amount.quantity
    # "3 sausages and mash" counts the sausages, and "200 g of pasta with pesto" weighs the pasta.
    is_counted = (quantity.count or 1) > 1 and quantity.is_plural and quantity.unit is None
    if alone and is_weighed(quantity) and alone.group.role in _WEIGHED_ALONE:
        return False
    cuts = (name.rindex(phrase.name) for phrase in run[1:])
    is_whole = all(pantry.has_name_across(name[:cut].removesuffix(" "), name[cut:]) for cut in cuts)
    is_whole = is_whole and pantry.has_name_across(run[0].name, name.removeprefix(run[0].name))
    if not is_whole and run[1].link is not Link.WITH and run[1].kind is not Kind.WITHOUT:
        return False
    best = next(iter(pantry.candidates(name)), None)
    if best is None or best.unmatched:
        return False
    if alone is None:
        return is_whole
    if is_counted and best.food.group != alone.group:
        return False
    is_other_kind = best.food.name != alone.name and best.food.group.role is alone.group.role
    if run[-1].kind is Kind.WITHOUT:
        return is_other_kind and best.food.per_100_g.carbs_g < alone.per_100_g.carbs_g
    is_made_up = alone.group.role in (Role.DISH, Role.SANDWICH) and best.food.group == alone.group
    return is_whole or (is_other_kind and is_made_up and best.confidence > _SURE)


def _apart(phrase: Phrase, pantry: Pantry, splits: int) -> list[Phrase]:
    """Two foods with nothing between them, if no one food explains all the words."""
    best = next(iter(pantry.candidates(phrase.name)), None)
    if not (best and splits) or pantry.own.saved(phrase.name) or pantry.is_whole_name(phrase.name):
        return [phrase]
    if best.confidence > _VERY_SURE and not (best.unmatched or best.unnamed or best.says_more):
        return [phrase]
    cut = _best_cut(phrase.name, pantry)
    if cut is None:
        return [phrase]
    left, right, is_listed = cut
    # A sentence does not run two foods together.
    if phrase.is_in_prose and not is_listed:
        return [phrase]
    if (kind := pantry.food(left)) and not is_listed and _is_flavour_of(kind, right, pantry):
        return [
            phrase
            if best.food.group == kind.group and not best.unmatched
            else replace(phrase, name=left)
        ]
    is_head_last = pantry.locale.puts_head_last
    head, other = (right, left) if is_head_last else (left, right)
    # A food that the name gives is the dish's filling or flavour: "potato and cheese pierogi".
    head_role, other_role = _role(head, pantry), _role(other, pantry)
    is_filled = head_role in _FILLED and other_role not in _MAINS
    is_filled |= head_role is Role.SANDWICH and other_role is Role.DISH
    is_filled &= is_head_last or not is_listed
    # "Premier protein shake" is one drink.
    if kind and not is_listed and head_role is other_role is Role.DRINK:
        is_explained = best.food.name == kind.name or not (best.unmatched or best.unnamed)
        return [phrase if is_explained else replace(phrase, name=left if kind.is_fixed else head)]
    if is_filled and (head_role is not Role.DRINK or other_role in _FLAVOURS):
        return [phrase]
    is_misfit = is_listed and not pantry.has_name_across(left, phrase.name.removeprefix(left))
    is_misfit = is_misfit and best.food.group.role is not _role(head, pantry)
    is_misfit |= (
        is_listed
        and not is_head_last
        and other_role not in _ADDED
        and not pantry.has_name_across(left, phrase.name.removeprefix(left))
    )
    if not (best.unmatched or best.confidence < _SURE or is_misfit):
        return [phrase]
    # In "200 g chicken pasta" the amount is of what the words end in.
    is_on_right = (
        is_head_last and _role(left, pantry) in _ADDED and _role(right, pantry) not in _ADDED
    )
    own, extra = (right, left) if is_on_right and not left.endswith("s") else (left, right)
    said = " ".join(phrase.said.replace(phrase.name, own).split())
    first = replace(phrase, name=own, said=said if own in said and extra not in said else own)
    link = Link.WITH if own is right else Link.NEXT
    second = replace(
        phrase, name=extra, said=extra, amount=Amount(), portion="", link=link, joint=""
    )
    second = replace(second, link=Link.AND) if is_listed else second
    return [*_apart(first, pantry, splits - 1), *_apart(second, pantry, splits - 1)]


def _best_cut(name: str, pantry: Pantry) -> tuple[str, str, bool] | None:
    """The words on either side, and whether "and" stood between them."""
    words, joiner = name.split(), say("and", pantry.locale.language)
    cuts = []
    for cut in range(1, min(len(words), 2 * _MOST_SPLITS)):
        if pantry.denies(words[cut - 1]) or pantry.denies(words[cut]):
            break
        is_listed = words[cut] == joiner
        left, right = " ".join(words[:cut]), " ".join(words[cut + is_listed :])
        one, other = (next(iter(pantry.candidates(part)), None) for part in (left, right))
        if one and other and not one.unmatched and words[cut - 1] != joiner:
            is_clean = not pantry.has_name_across(left, " ".join(words[cut:]))
            wholes = sum(map(pantry.is_whole_name, (left, right)))
            fit = (is_clean, wholes, -len(other.unmatched), one.confidence * other.confidence)
            cuts.append((fit, (left, right, is_listed)))
    return max(cuts)[1] if cuts and max(cuts)[0][1] else None


def _role(name: str, pantry: Pantry) -> Role | None:
    food = pantry.food(name)
    return food.group.role if food else None
