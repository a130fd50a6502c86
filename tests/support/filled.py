"""A patient who has used everything, with a marker in each field that takes their words."""

import hashlib

from glycast.domain.time import DAY, HOUR, format_time, now
from tests.support.in_process import ME
from tests.support.uploads import ending_now, simulated_days, upload

MARKER = "zqmarkerzq"
PASSWORD = f"password {MARKER}"


def fill(patient, clinician, phone, finish_jobs):
    """Gives the secrets that were issued. `phone` is a notification mock."""

    def post(path, client=patient, **body):
        answer = client.post(path, json=body)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    earlier, me = format_time(now() - 3 * HOUR), patient.patch(ME, json={"name": MARKER}).json()
    post(patient.link, password=PASSWORD)
    token = post("/v1/tokens", email=me["email"], password=PASSWORD, device=MARKER)["token"]
    totp = post("/v1/totp", password=PASSWORD)["secret"]
    post("/v1/channels", url=f"{phone.url}/{MARKER}", name=MARKER)

    upload(patient, simulated_days(21, end=now() - 2 * HOUR))
    post(f"{ME}/trainings")
    finish_jobs()
    upload(patient, ending_now([100, 90, 80, 72, 66, 62, 60, 58]))
    post(
        f"{ME}/meals", meals=[{"id": MARKER, "time": earlier, "carbs_g": 30, "description": MARKER}]
    )
    post(f"{ME}/doses", doses=[{"time": earlier, "kind": "bolus", "units": 3, "brand": MARKER}])
    post(f"{ME}/events", events=[{"time": earlier, "kind": "note", "text": MARKER}])
    post(f"{ME}/activity", epochs=[{"time": earlier, "seconds": 60, "steps": 80}])
    post(f"{ME}/sleep", periods=[{"start": earlier, "end": format_time(now() - HOUR)}])
    post(f"{ME}/foods", name=MARKER, carbs_g=12)
    log = post(f"{ME}/logs", text=f"an apple and some {MARKER}")["id"]
    rules = {"high": {"enabled": True, "periods": [{"start": "22:00", "end": "06:00"}]}}
    assert patient.put(f"{ME}/alert-rules", json={"unit": "mg/dL", "rules": rules}).is_success
    table = f"time,glucose (mg/dL)\n{format_time(now() - 40 * DAY)},123\n"
    assert patient.post(f"{ME}/imports", files={"file": (f"{MARKER}.csv", table)}).is_success

    secret = post(f"{ME}/uploaders", name=MARKER)["secret"]
    as_app = {"api-secret": hashlib.sha1(secret.encode()).hexdigest(), "Authorization": ""}
    treatment = {"eventType": "Note", "notes": MARKER, "created_at": earlier}
    future = {"type": "sgv", "sgv": 100, "date": (now() + DAY) * 1000, "device": MARKER}
    for collection, document in (("treatments", treatment), ("entries", future)):
        assert patient.post(f"/api/v1/{collection}", json=[document], headers=as_app).is_success

    team = post("/v1/teams", clinician, name="Diabetes clinic")["id"]
    post(f"{ME}/shares", team_id=team)
    post(f"/v1/teams/{team}/invitations", clinician, email=me["email"])
    post(f"/v1/patients/{me['id']}/notes", clinician, text=MARKER)
    assert clinician.put(f"/v1/patients/{me['id']}/review").is_success
    finish_jobs()
    post(f"{ME}/logs/{log}/confirm", meal={"carbs_g": 25})
    return [token, totp, secret, patient.link.rpartition("/")[2]]
