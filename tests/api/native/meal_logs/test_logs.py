import io
import wave

import pytest

from glycast.domain.jobs import Queue
from glycast.domain.time import now
from glycast.services.meal_logs import log_drafting
from tests.support.in_process import ME
from tests.support.meal_logs import SAID, drafted
from tests.support.servers import free_port


def test_a_typed_log_is_pending_until_its_job_has_made_a_draft(glycast, patient):
    text = "50 g of bread and 4 units ten minutes ago"
    receipt = patient.post(f"{ME}/logs", json={"text": text, "time": SAID})
    url = f"{ME}/logs/{receipt.json()['id']}"
    assert (receipt.status_code, patient.get(url).json()["status"]) == (202, "pending")
    assert patient.post(f"{url}/confirm", json={}).status_code == 409
    glycast.run_jobs()
    log, eaten = patient.get(url).json(), "2026-03-01T07:50:00Z"
    assert (log["status"], log["text"], log["questions"]) == ("draft", text, [])
    assert log["doses"] == [
        {
            "time": eaten,
            "kind": "bolus",
            "units": 4,
            "brand": None,
            "same_as": None,
            "separate": False,
        }
    ]
    assert (log["meal"]["time"], log["meal"]["carbs_g"]) == (eaten, pytest.approx(24.6, abs=1))
    assert patient.get(f"/v1/jobs/{receipt.json()['job']}").json()["status"] == "done"
    assert patient.get(f"{ME}/meals").json()["meals"] == []


def test_sending_a_log_again_gives_the_first(patient):
    def send(body, **headers):
        return patient.post(f"{ME}/logs", json=body, headers=headers).json()["id"]

    assert send({"text": "toast", "time": SAID}) == send({"text": "toast", "time": SAID})
    assert len({send({"text": "toast"}, **{"Idempotency-Key": key}) for key in "aab"}) == 2


@pytest.mark.parametrize(
    "body", [{"text": " "}, {"text": "a" * 2001}, {"text": "a", "time": "2999-01-01T00:00:00Z"}]
)
def test_an_empty_long_or_future_log_is_refused(patient, body):
    assert patient.post(f"{ME}/logs", json=body).status_code == 422


def test_drafts_are_listed_in_pages_and_discarded(glycast, patient):
    ids = [drafted(glycast, patient, "toast", f"2026-03-0{day}T08:00:00Z")["id"] for day in "1234"]
    patient.post(f"{ME}/logs/{ids[1]}/confirm", json={})
    assert [patient.delete(f"{ME}/logs/{id_}").status_code for id_ in ids[:2]] == [204, 409]
    first = patient.get(f"{ME}/logs", params={"status": "draft", "limit": 1}).json()
    rest = patient.get(f"{ME}/logs", params={"status": "draft", "cursor": first["next"]}).json()
    assert [log["id"] for log in first["logs"] + rest["logs"]] == ids[2:]


def test_another_patient_cannot_reach_a_log(glycast, patient):
    url, other = f"{ME}/logs/{drafted(glycast, patient, 'toast')['id']}", glycast.add_user()
    answers = [other.get(url), other.post(f"{url}/confirm", json={}), other.post(f"{url}/retry")]
    assert [answer.status_code for answer in answers] == [404] * 3
    other.delete(url)
    assert patient.get(url).status_code == 200


def test_a_log_that_the_server_failed_at_keeps_its_audio_and_can_be_retried(
    glycast, patient, monkeypatch, set_clock
):
    class Transcriber:
        words = None

        def transcribe(self, audio, language):
            assert self.words and audio == clip.getvalue()
            return self.words

    clip = io.BytesIO()
    with wave.open(clip, "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(bytes(32_000))
    monkeypatch.setattr(log_drafting, "_transcriber", lambda model: Transcriber())
    url = f"{ME}/logs/" + patient.post(f"{ME}/logs", files={"audio": clip.getvalue()}).json()["id"]
    while glycast.run_jobs([Queue.SPEECH]):
        set_clock(now() + 100)
    assert patient.get(url).json()["status"] == "failed"
    Transcriber.words = "Took 4 units."
    assert patient.post(f"{url}/retry").status_code == 202
    glycast.run_jobs()
    assert patient.get(url).json()["doses"][0]["units"] == 4


def test_only_a_draft_that_needs_the_llm_waits_for_it_and_a_dead_one_leaves_the_draft(
    glycast, patient
):
    dead = f"http://127.0.0.1:{free_port()}"
    glycast.settings = glycast.settings.model_copy(update={"llm_url": dead})
    ids = [patient.post(f"{ME}/logs", json={"text": t}).json()["id"] for t in ("4u", "a zorblatki")]

    def shown():
        logs = [patient.get(f"{ME}/logs/{log_id}").json() for log_id in ids]
        return [(log["status"], log["meal"] and log["meal"]["carbs_g"]) for log in logs]

    glycast.run_jobs([Queue.MEALS])
    assert shown() == [("draft", None), ("pending", None)]
    glycast.run_jobs()
    assert shown() == [("draft", None), ("draft", None)]


def test_a_log_is_drafted_for_the_patients_country_and_language(glycast, patient):
    def carbs_g(country, day):
        patient.patch(ME, json={"country": country, "language": "de"}).raise_for_status()
        log = drafted(glycast, patient, "30 g Chiasamen", f"2026-03-0{day}T08:00:00Z")
        return log["language"], round(log["meal"]["carbs_g"])

    assert [carbs_g("DE", 1), carbs_g("US", 2)] == [("de", 2), ("de", 13)]
