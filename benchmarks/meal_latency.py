"""From posting a typed log to holding its draft, over HTTP against a real `glycast serve`.

python -m benchmarks.meal_latency --food-table FNDDS.zip --nutribench FOLDER
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import httpx

from benchmarks.meal_carbs import rows
from glycast.domain.draft import MAX_LOG_CHARACTERS
from glycast.nlp.meal.memory import MEALS_REMEMBERED
from tests.deployments import Deployment

LOGS = "/v1/patients/me/logs"
POLL_SECONDS = 0.01


def drafted(client: httpx.Client, text: str) -> tuple[str, float]:
    """The log's address, and the milliseconds until its draft was in hand."""
    start = time.perf_counter()
    url = f"{LOGS}/{client.post(LOGS, json={'text': text}).raise_for_status().json()['id']}"
    while (status := client.get(url).json()["status"]) == "pending":
        time.sleep(POLL_SECONDS)
    assert status == "draft"
    return url, 1000 * (time.perf_counter() - start)


def report(client: httpx.Client, label: str, texts: list[str]) -> None:
    drafts_ms, requests_ms = [], []
    for index, text in enumerate(texts):
        # Out of step with the worker's polling, as real logs are.
        time.sleep(0.05 + 0.007 * (index % 7))
        url, milliseconds = drafted(client, text)
        drafts_ms.append(milliseconds)
        requests_ms.append(1000 * client.get(url).elapsed.total_seconds())
    middle, tail = median(drafts_ms), quantiles(drafts_ms, n=20)[-1]
    print(f"{label:34}{middle:8.0f}{tail:8.0f}{middle / median(requests_ms):12.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--food-table", type=Path, required=True)
    parser.add_argument("--nutribench", type=Path, required=True)
    arguments = parser.parse_args()
    meals = rows(arguments.nutribench / "nutribench_wweia_natural.csv.gz")
    texts = [f"{meal['text']} Took 4 units." for meal in meals]
    with tempfile.TemporaryDirectory() as folder:
        service = Deployment(Path(folder), food_table=arguments.food_table.resolve())
        try:
            client = service.start().add_user()
            print(f"first log, with the worker's start: {drafted(client, 'toast')[1]:.0f} ms")
            print(f"{'ms':34}{'median':>8}{'p95':>8}{'in GETs':>12}")
            report(client, "a new patient", texts[:100])
            for text in texts[-MEALS_REMEMBERED:]:
                client.post(f"{drafted(client, text)[0]}/confirm", json={"doses": []})
            report(client, f"with {MEALS_REMEMBERED} confirmed meals", texts[100:200])
            longest = [" ".join(texts[i : i + 30])[:MAX_LOG_CHARACTERS] for i in range(200, 220)]
            report(client, f"  logs of {MAX_LOG_CHARACTERS:,} characters", longest)
        finally:
            service.kill()


if __name__ == "__main__":
    main()
