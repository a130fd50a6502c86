"""What AAPS and Trio do with what they download, after their source.

AndroidAPS 02052250: TreatmentMapper.kt, SyncNsBolusTransaction.kt, SyncNsCarbsTransaction.kt,
LoadProfileStoreWorker.kt. Trio 29350e31: NightscoutAPI.swift, CarbsStorage.swift.
"""

from dataclasses import dataclass

from glycast.domain.time import DAY, format_time, now, parse_time
from tests.api.nightscout.apps import V1, V3, history


@dataclass
class Held:
    time: int
    amount: float
    is_valid: bool


class Aaps:
    def __init__(self, client):
        self.client, self._cursors, self.profile = client, {"treatments": 0, "profile": 0}, None
        self._records = {"doses": {}, "meals": {}}

    def sync(self):
        while page := self._page("treatments"):
            for treatment in page:
                self._take(treatment)
        self.profile = (self._page("profile") or [self.profile])[-1]
        return self

    def _page(self, name):
        newest = self.client.get(f"{V3}/lastModified").json()["result"]["collections"].get(name, 0)
        if newest <= self._cursors[name]:
            return []
        page, self._cursors[name] = history(self.client, name, self._cursors[name], limit=500)
        return page

    def _take(self, treatment):
        is_bolus = treatment.get("insulin", 0) > 0
        if not (amount := treatment["insulin"] if is_bolus else treatment.get("carbs")):
            return
        name, is_valid = treatment["identifier"], treatment.get("isValid") is not False
        new = Held(treatment["date"] // 1000, amount, is_valid)
        held = self._records["doses" if is_bolus else "meals"].setdefault(name, new)
        if is_bolus:
            held.amount = amount
        if held.is_valid and not is_valid:
            held.is_valid = False
            # It uploads each change to its records, even one that it was told to make.
            self.client.delete(f"{V3}/treatments/{name}")

    def holds(self, kind):
        return sorted((h.time, h.amount) for h in self._records[kind].values() if h.is_valid)


class Trio:
    def __init__(self, client):
        self.client, self.meals = client, []

    def sync(self):
        query = {
            "find[carbs][$exists]": "true",
            "find[enteredBy][$ne]": "Trio",
            "find[created_at][$gt]": format_time(now() - DAY),
        }
        known = {time for time, _ in self.meals}
        for meal in self.client.get(f"{V1}/treatments.json", params=query).json():
            if (time := parse_time(meal["created_at"])) not in known:
                kcal = 9 * (meal.get("fat") or 0) + 4 * (meal.get("protein") or 0)
                equivalents = int(kcal / 10 * 0.5)
                self.meals.append((time, meal["carbs"] + equivalents * (equivalents >= 10)))
        return self
