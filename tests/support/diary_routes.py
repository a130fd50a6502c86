"""One patient's meals and doses by every route, through the interfaces that clients use."""

import json

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.ingest import Sent, Source
from glycast.domain.time import format_time
from glycast.services.timeline.ingest.entries import add_entries
from tests.api.nightscout.apps import V1, new_app, treatment
from tests.support.in_process import ME

AMOUNT = {"meals": "carbs_g", "doses": "units"}
_IN_TREATMENT = {"meals": "carbs", "doses": "insulin"}


class Routes:
    def __init__(self, glycast, patient):
        self.glycast, self.patient = glycast, patient
        self.app = new_app(glycast, patient)

    def by_number(self, kind, time, amount, **more):
        item = {"time": format_time(time), AMOUNT[kind]: amount, **more}
        item = {"kind": "bolus"} | item if kind == "doses" else item
        answer = self.patient.post(f"{ME}/{kind}", json={kind: [item]})
        assert answer.status_code == 200, answer.text
        return answer.json()

    def in_words(self, kind, time, amount, id_=None, name=None, **answers):
        """As a confirmed draft stores it, without the cost of the parser."""
        if kind == "meals":
            entry = Meal(time, amount, description=name)
        else:
            entry = Dose(time, DoseKind.BOLUS, amount, brand=name)
        sent = Sent(entry, id_ or f"log-{time}-{amount}", **answers)
        return add_entries(self.glycast.db, self.patient.user, type(entry), [sent], Source.LOG)

    def by_app(self, kind, time, amount, id_=None, app="loop://iPhone", **more):
        document = self.treatment(kind, time, amount, id_, app) | more
        [answer] = self.app.post(f"{V1}/treatments", json=[document]).json()
        assert "rejected" not in answer, answer
        return answer["_id"]

    @staticmethod
    def treatment(kind, time, amount, id_=None, app="loop://iPhone"):
        event_type = "Carb Correction" if kind == "meals" else "Correction Bolus"
        fields = {_IN_TREATMENT[kind]: amount, "syncIdentifier": id_ or f"{kind}-{time}"}
        return treatment(time, event_type, enteredBy=app, **fields)

    def by_file(self, content, name="export.json"):
        """Gives the import's id. A list is of treatments, as Nightscout exports them."""
        content = json.dumps(content) if isinstance(content, list) else content
        answer = self.patient.post(f"{ME}/imports", files={"file": (name, content)})
        self.glycast.run_jobs()
        job = self.patient.get(f"/v1/jobs/{answer.json()['job']}").json()
        assert job["status"] == "done", job
        return job["result"]["id"]

    def undo(self, import_id):
        assert self.patient.delete(f"{ME}/imports/{import_id}").status_code < 300
        self.glycast.run_jobs()

    def listed(self, kind):
        return self.patient.get(f"{ME}/{kind}").json()[kind]

    def amounts(self, kind):
        return [entry[AMOUNT[kind]] for entry in self.listed(kind)]

    def correct(self, kind, entry_id, **change):
        if "time" in change:
            change["time"] = format_time(change["time"])
        if "dose_kind" in change:
            change["kind"] = change.pop("dose_kind")
        answer = self.patient.patch(f"{ME}/{kind}/{entry_id}", json=change)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def delete(self, kind, entry_id):
        assert self.patient.delete(f"{ME}/{kind}/{entry_id}").status_code == 204

    def links(self):
        return self.patient.get(f"{ME}/links").json()["links"]

    def states(self):
        return [link["state"] for link in self.links()]

    def notices(self):
        return [notice["text"] for notice in self.patient.get(f"{ME}/links").json()["notices"]]

    def decide(self, link, same):
        ids = [link["entry"]["id"], link["other"]["id"]]
        body = {"type": link["type"], "ids": ids, "same": same}
        answer = self.patient.post(f"{ME}/links", json=body)
        assert answer.status_code == 204, answer.text
