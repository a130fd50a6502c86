"""Scoring the LLM that the settings name."""

import sys
from pathlib import Path

import click

from glycast.domain.errors import InvalidInputError


@click.command("score-llm")
@click.argument(
    "logs", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--timeout", default=20.0, show_default=True, help="Seconds to wait for an answer.")
def score_llm(logs: Path | None, timeout: float) -> None:
    """Draft meal logs whose carbs are known, with and without GLYCAST_LLM_URL.

    LOGS is a CSV file with country, language, text, carbs_min and carbs_max. Without it, Glycast's
    own sample is used. No patient's data is read.
    """
    from dataclasses import replace

    from glycast.nlp.llm import scoring
    from glycast.services.meal_logs.food_tables import food_table
    from glycast.services.meal_logs.second_opinions import configured_llm
    from glycast.settings import Settings

    settings = Settings()
    if (llm := configured_llm(settings)) is None:
        raise InvalidInputError("Set GLYCAST_LLM_URL to the LLM that you want to score.")
    llm, table = replace(llm, timeout_seconds=timeout), food_table(settings)
    with click.progressbar(scoring.known_logs(logs), file=sys.stderr) as known:
        trials = [scoring.trial(log, llm, table) for log in known]
    click.echo("\n".join(scoring.report(trials)))
    if all(trial.failure or trial.seconds is None for trial in trials):
        raise InvalidInputError("The LLM gave no answer at all.")
