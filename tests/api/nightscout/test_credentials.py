import logging

import jwt
import pytest
from sqlalchemy import select

from glycast.log_format import PrivateFormatter
from glycast.storage.nightscout.uploaders import uploaders
from tests.api.nightscout.apps import NOW, V1, V3, T, new_app, post, served, sgv, sha1, treatment
from tests.support.in_process import ME


def exchanged(app):
    return app.get(f"/api/v2/authorization/request/{app.issued['secret']}").json()["token"]


def status_with(glycast, credential, path=f"{V3}/status"):
    return (
        glycast.anonymous().get(path, headers={"Authorization": f"Bearer {credential}"}).status_code
    )


def test_every_way_that_apps_present_a_secret_works(app, glycast):
    secret, client = app.issued["secret"], glycast.anonymous()
    for header in (sha1(secret).upper(), secret, f"token={secret}"):
        assert client.get(f"{V1}/entries", headers={"api-secret": header}).status_code == 200
    for query in (f"token={secret}", f"secret={sha1(secret)}", f"token={exchanged(app)}"):
        assert (
            client.get(f"{V1}/entries?{query}", headers={"api-secret": sha1("")}).status_code == 200
        )
    authorized = client.get(f"{V1}/status.json?token={secret}").json()["authorized"]
    assert status_with(glycast, authorized["token"]) == 200
    assert app.issued["xdrip_url"] == f"http://{secret}@testserver/api/v1/"


def test_no_credential_crosses_between_the_two_apis(app, glycast, patient):
    secret, token = app.issued["secret"], patient.headers["Authorization"].split()[1]
    assert [status_with(glycast, one, ME) for one in (secret, sha1(secret), exchanged(app))] == [
        401
    ] * 3
    assert [status_with(glycast, one) for one in (token, sha1(token))] == [401] * 2


def test_a_stolen_database_yields_no_credential(app, glycast, db):
    with db.read() as connection:
        row = connection.execute(select(uploaders)).one()
    for value in map(str, row):
        forged = jwt.encode({"ticket": value, "exp": NOW + 60}, row.signing_secret)
        assert [status_with(glycast, one) for one in (value, sha1(value), forged)] == [401] * 3


def test_a_jwt_expires_and_its_holder_cannot_renew_it(app, glycast, set_clock):
    token = exchanged(app)
    claims = jwt.decode(token, options={"verify_signature": False})
    set_clock(claims["exp"])
    later = claims | {"exp": NOW + 10**6}
    for renewed in (jwt.encode(later, claims["ticket"]), jwt.encode(later, None, "none"), token):
        assert status_with(glycast, renewed) == 401
    for held in (token, claims["ticket"]):
        assert app.get(f"/api/v2/authorization/request/{held}").status_code == 401


def test_revoking_ends_the_secret_and_its_jwts_and_keeps_the_data(app, glycast, patient):
    post(app, "entries", sgv(T, 100))
    token = exchanged(app)
    assert (
        patient.get(f"{ME}/uploaders").json()["uploaders"][0]["last_seen_at"].endswith("12:00:00Z")
    )
    assert glycast.add_user().delete(f"{ME}/uploaders/{app.issued['id']}").status_code == 404
    assert patient.delete(f"{ME}/uploaders/{app.issued['id']}").status_code == 204
    assert (app.get(f"{V1}/entries").status_code, status_with(glycast, token)) == (401, 401)
    assert served(new_app(glycast, patient), "entries", "sgv") == [100]


def test_asking_again_gives_the_same_secret_until_it_is_revoked(patient):
    def ask(key):
        headers = {"Idempotency-Key": key}
        return patient.post(f"{ME}/uploaders", json={"name": "a"}, headers=headers).json()

    first = ask("k")
    assert ask("k") == first != ask("other")
    patient.delete(f"{ME}/uploaders/{first['id']}")
    assert ask("k")["secret"] != first["secret"]


def test_a_follower_reads_and_cannot_write(app, glycast, patient):
    [meal] = post(app, "treatments", treatment(T, carbs=30))
    follower = new_app(glycast, patient, read_only=True)
    named = f"treatments/{meal['_id']}"
    attempts = [("POST", "treatments"), ("POST", "entries"), ("DELETE", named)]
    for root, more, status in ((V1, ("PUT", "treatments"), 401), (V3, ("PATCH", named), 403)):
        for method, path in (*attempts, more):
            assert follower.request(method, f"{root}/{path}", json=sgv(T, 99)).status_code == status
    assert follower.get(f"{V1}/experiments/test").status_code == 401
    assert follower.get(f"{V3}/status").json()["result"]["apiPermissions"]["treatments"] == "r"
    assert served(follower, "treatments", "carbs") == [30]


def test_patients_with_the_same_ids_never_meet(app, glycast):
    other = new_app(glycast, glycast.add_user())
    for client, amount in ((app, 30), (other, 70)):
        post(client, "treatments", treatment(T, carbs=amount, _id="a" * 24))
        post(client, "entries", sgv(T, amount + 50))
    other.delete(f"{V1}/treatments/{'a' * 24}")
    other.delete(f"{V1}/entries?find[date][$gt]=0")
    assert (served(app, "treatments", "carbs"), served(app, "entries", "sgv")) == ([30], [80])


@pytest.mark.parametrize("path", ["/api/v2/authorization/request/{}", V1 + "/entries?token={}"])
def test_no_token_reaches_the_log(app, caplog, path):
    with caplog.at_level(logging.DEBUG, "glycast"):
        app.get(path.format(app.issued["secret"]))
    logged = " ".join(
        PrivateFormatter().format(one) for one in caplog.records if one.name.startswith("glycast")
    )
    assert "/api/v" in logged
    assert app.issued["secret"] not in logged
