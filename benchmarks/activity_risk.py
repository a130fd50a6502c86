"""The risk model on a later survey cycle than those it is fitted on, beside the ADA risk test.

python benchmarks/activity_risk.py SURVEY.csv.gz
"""

from collections import Counter
from pathlib import Path

import click
import numpy as np
from scipy.stats import mannwhitneyu

from glycast.analysis.risk.ada import ada_test
from glycast.analysis.risk.fitting import fit, logistic_regression
from glycast.analysis.risk.similarity import similarity, traits_of
from glycast.domain.risk import Answers
from glycast.formats.cohorts import read_survey

REQUIRED = Answers.__slots__[:5]


def auc(scores, positive):
    pairs = positive.sum() * (~positive).sum()
    return mannwhitneyu(scores[positive], scores[~positive]).statistic / pairs


def with_interval(measure, scores, positive):
    draws = np.random.default_rng(0).integers(len(scores), size=(1000, len(scores)))
    lower, upper = np.quantile([measure(scores[n], positive[n]) for n in draws], [0.025, 0.975])
    return f"{measure(scores, positive):.3f} ({lower:.3f} to {upper:.3f})"


def slope(chances, positive):
    return logistic_regression(np.log(chances / (1 - chances)), positive)[1]


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--cycle", help="The cycle to test on; the last by default.")
def main(path, cycle):
    survey = read_survey(path)
    cycle = cycle or max(person.cycle for person in survey)
    earlier = [person for person in survey if person.cycle < cycle]
    later = [person for person in survey if person.cycle == cycle and not person.diagnosed]
    model, positive = fit(earlier), np.array([person.tests_positive for person in later])
    print(f"{model.source}\nTested on {cycle}: {len(later)} adults, {positive.mean():.1%} positive")
    full = [person.answers for person in later]
    five = [Answers(*(getattr(answers, name) for name in REQUIRED)) for answers in full]
    for name, people in (("all answers", full), ("five answers", five)):
        chances = np.array([model.assess(answers).probability for answers in people])
        print(f"{name}: AUC {with_interval(auc, chances, positive)}", end=", ")
        print(f"slope {with_interval(slope, chances, positive)}, mean {chances.mean():.1%}")
    points = np.array([ada_test(answers).score for answers in full])
    print(f"ADA test: AUC {with_interval(auc, points, positive)}")

    # As many reference patients as the method had.
    diagnosed = [traits_of(person.answers) for person in earlier if person.diagnosed]
    cohort = diagnosed[:: len(diagnosed) // 97][:97]
    alike = [similarity(traits_of(answers), cohort) for answers in full]
    percents = np.array([each.percent if each else 0 for each in alike])
    bands = Counter(each.band.value for each, ill in zip(alike, positive, strict=True) if not ill)
    shares = ", ".join(f"{band} {count / bands.total():.1%}" for band, count in bands.items())
    print(f"similarity: AUC {with_interval(auc, percents, positive)}; without diabetes: {shares}")


if __name__ == "__main__":
    main()
