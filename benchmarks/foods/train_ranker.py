"""Trains the ranker that ships in glycast/nlp/foods/data/ranker.json.

python -m benchmarks.foods.train_ranker FOLDER, which holds fndds.zip and the national tables.
"""

import argparse
import json
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import nn

from benchmarks.foods.examples import Example, book_examples, usda_examples
from benchmarks.foods.national import analyses, is_close
from glycast.nlp.foods import ranker
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.usda import read_fndds

ATTRIBUTION = (
    "Trained on generated, model-labelled wordings of the book's names and of USDA FNDDS "
    "2021-2023, and on half of the names in CoFID (Public Health England, Open Government Licence "
    "v3.0), BLS 4.0 (Max Rubner-Institut, CC BY 4.0), Ciqual 2025 (Anses, Licence Ouverte) and "
    "the Canadian Nutrient File 2015 (Health Canada, Open Government Licence - Canada)."
)
_MOST_NAMES = 60
_HIDDEN = 64
_EPOCHS = 8
_BATCH = 64
# Where only the carbs are known, an unrelated food may fit by chance.
_CARBS_ONLY_WEIGHT = 0.2


def encoded(table: FoodTable, examples: list[Example]) -> list[torch.Tensor]:
    """Features, then which names there are, which were meant, and which have the right carbs."""
    features, flags, weights = [], [], []
    for example in examples:
        query, names = table.near(example.text, example.locale, example.context)
        names = [name for name in names if name.food != example.hidden][:_MOST_NAMES]
        if not names:
            continue
        foods = [table.food_of(name, example.locale) for name in names]
        close = [is_close(f.carbs_per_100_g(example.locale), example.carbs_g) for f in foods]
        own = {f.per_100_g for n, f in zip(names, foods, strict=True) if n.food == example.food}
        # An entry of the book and the analysis that it is linked to are one food.
        meant = [food.per_100_g in own for food in foods] if example.food else close
        padding = ((0, _MOST_NAMES - len(names)), (0, 0))
        features.append(np.pad(np.array(table.rows(query, names), np.float16), padding))
        flags.append(np.pad(np.array([[True] * len(names), meant, close]).T, padding))
        weights.append(any(meant) * (1 if example.food else _CARBS_ONLY_WEIGHT))
    return [torch.from_numpy(np.array(part)) for part in (features, flags, weights)]


def trained(features: torch.Tensor, flags: torch.Tensor, weights: torch.Tensor) -> nn.Sequential:
    network = nn.Sequential(
        nn.Linear(features.shape[2], _HIDDEN),
        nn.ReLU(),
        nn.Linear(_HIDDEN, _HIDDEN // 2),
        nn.ReLU(),
        nn.Linear(_HIDDEN // 2, 2),
    )
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    steps = _EPOCHS * -(-len(features) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 8e-3, total_steps=steps)
    for _ in range(_EPOCHS):
        for batch in torch.randperm(len(features)).split(_BATCH):
            is_name, is_meant, has_carbs = flags[batch].unbind(2)
            scores, logits = network(features[batch].float()).unbind(2)
            chances = scores.masked_fill(~is_name, -1e4).softmax(1)
            order = -((chances * is_meant).sum(1) + 1e-3).log() * weights[batch]
            doubt = nn.functional.binary_cross_entropy_with_logits(
                logits, has_carbs.float(), chances.detach() + 0.01 * is_name, reduction="none"
            )
            optimizer.zero_grad()
            (order + doubt.sum(1)).mean().backward()
            optimizer.step()
            schedule.step()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--examples", type=int, default=48_000)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    random, count = Random(0), arguments.examples
    usda = read_fndds(arguments.folder / "fndds.zip")
    table = FoodTable("fndds", usda)
    national = [row for row in analyses(arguments.folder) if not row.is_held_out]
    examples = [
        *book_examples(table, count * 4 // 10, random),
        *usda_examples(table, usda, count // 2, random),
        *(Example(a.spoken, a.locale, a.carbs_g) for a in random.sample(national, count // 10)),
    ]
    layers = [
        [np.round(values.detach().double().numpy(), 4).tolist() for values in (m.weight.T, m.bias)]
        for m in trained(*encoded(table, examples))
        if isinstance(m, nn.Linear)
    ]
    stored = json.dumps({"attribution": ATTRIBUTION, "layers": layers}, separators=(",", ":"))
    Path(str(ranker.WEIGHTS)).write_text(stored + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
