import pytest

ME = "/v1/patients/me"


def place(answer):
    return answer.json()["country"], answer.json()["language"]


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_country_and_language_are_first_guessed_from_the_zone(glycast):
    guesses = {
        "Europe/London": ("GB", "en"),
        "Europe/Vienna": ("AT", "de"),
        "America/Mexico_City": ("MX", "es"),
        "US/Eastern": ("US", "en"),
        "UTC": (None, "en"),
    }
    assert {zone: place(glycast.add_user(timezone=zone).get(ME)) for zone in guesses} == guesses


def test_a_journey_keeps_the_country_and_a_choice_replaces_it(glycast):
    patient = glycast.add_user(timezone="UTC")
    assert place(patient.patch(ME, json={"timezone": "Europe/Berlin"})) == ("DE", "de")
    assert place(patient.patch(ME, json={"timezone": "Asia/Tokyo"})) == ("DE", "de")
    assert place(patient.patch(ME, json={"country": "ch", "language": "FR"})) == ("CH", "fr")
    assert place(patient.patch(ME, json={"country": None, "language": None})) == ("JP", "ja")


def test_details_are_checked_and_kept(patient):
    wrong = {"country": "UK", "language": "english", "birth_date": "2999-01-01"}
    for name, value in wrong.items():
        refused = patient.patch(ME, json={name: value})
        assert (refused.status_code, refused.json()["detail"].split(":")[0]) == (422, name)
    details = {"birth_date": "1984-02-29", "record_number": "A 1234"}
    patient.patch(ME, json=details)
    assert details.items() <= patient.get(ME).json().items()
