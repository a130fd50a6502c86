"""Logging in, sharing and the pages. None of these has an input that grows."""

import re
import time

import httpx
import pyotp

from benchmarks.speed.timing import Caller, until
from glycast.domain.users import Role
from tests.support.mail_server import mail_server
from tests.support.vendor_mock import Wearer, vendor_mock

_PASSWORD = "quartz heron ladder violet"
_HAS_ID = {"id": bool}


def accounts(run):
    if run.is_first_size:
        for _ in range(2):
            for journey in (_logging_in, _sharing, _guardians, _teams, _uploaders, _managing):
                journey(run, run.site)
        _with_mail_and_vendors(run, run.site)


def _logging_in(run, site):
    admin, nobody, email = site.add_user(Role.ADMIN), Caller(site.url), site.new_email()
    user = run.call(admin, "POST /v1/users", _HAS_ID, json={"email": email, "role": "patient"})
    renewed = run.call(admin, "POST /v1/users/{id}/password-link", _HAS_ID, id=user["id"])
    run.call(admin, "GET /v1/users", {"users": bool})
    link, proof = httpx.URL(renewed["password_link"]).path.split("/")[-1], {"password": _PASSWORD}
    run.call(nobody, "GET /password/{id}", email.encode(), id=link)
    run.call(nobody, "POST /password/{id}", id=link, json=proof)
    login, is_mine = proof | {"email": email, "device": "phone"}, {"user": {"email": email}}
    run.call(nobody, "POST /v1/session", is_mine, json=login)
    tokens = [run.call(nobody, "POST /v1/tokens", {"token": bool}, json=login) for _ in range(4)]
    me, second, third, _ = (
        Caller(site.url, {"Authorization": f"Bearer {t['token']}"}) for t in tokens
    )
    run.call(me, "GET /v1/tokens", {"tokens": bool})
    run.call(me, "GET /v1/tokens/{id}", {"device": "phone"}, id=tokens[-1]["id"])
    run.call(me, "DELETE /v1/tokens/{id}", id=tokens[-1]["id"])
    run.call(second, "PUT /v1/session", is_mine)
    run.call(third, "DELETE /v1/session")
    run.call(me, "GET /v1/session", is_mine)
    for route in ("PATCH /v1/session/user", "PATCH {p}"):
        run.call(me, route, {"name": route}, json={"name": route})
    run.call(me, "GET {p}", {"email": email})
    run.call(me, "PUT /v1/password", json=proof | {"current_password": _PASSWORD})
    codes = pyotp.TOTP(run.call(me, "POST /v1/totp", {"secret": bool}, json=proof)["secret"])
    confirmed = run.call(me, "PUT /v1/totp", {"enabled": True}, json={"code": codes.now()})
    lost_app = proof | {"code": confirmed["recovery_codes"][0]}
    run.call(me, "POST /v1/recovery-codes", {"recovery_codes": 10}, json=lost_app)
    run.call(me, "GET /v1/totp", {"enabled": True})
    run.call(me, "DELETE /v1/totp", json=proof | {"code": codes.at(int(time.time()) + 30)})


def _sharing(run, site):
    me, clinician = site.add_user(), site.add_user(Role.CLINICIAN)
    share = run.call(me, "POST {p}/shares", _HAS_ID, json={"email": clinician.user.email})
    run.call(me, "GET {p}/shares", {"shares": 1})
    mine = {"patient": me.user.id}
    note = run.call(clinician, "POST {p}/notes", _HAS_ID, json={"text": "Called."}, **mine)
    run.call(clinician, "GET {p}/notes", {"notes": 1}, **mine)
    run.call(clinician, "DELETE {p}/notes/{id}", id=note["id"], **mine)
    run.call(clinician, "PUT {p}/review", {"by": clinician.user.email}, **mine)
    run.call(clinician, "DELETE {p}/review", **mine)
    run.call(me, "GET {p}/audit", {"accesses": 5})
    run.call(me, "DELETE {p}/shares/{id}", id=share["id"])
    run.call(me, "POST {p}/followers", {"password_link": bool}, json={"email": site.new_email()})
    run.call(me, "POST /v1/dependants", _HAS_ID, json={"name": "Child"})


def _guardians(run, site):
    me, guardian = site.add_user(), site.add_user(Role.FOLLOWER)
    share = me.ask("POST {p}/shares", json={"email": guardian.user.email, "scope": "manage"})
    app = guardian.ask("POST {p}/uploaders", patient=me.user.id, json={"name": "Phone"})
    run.call(me, "GET {p}/shares/{id}/holdings", {"holdings": 1}, id=share["id"])
    run.call(guardian, "DELETE {p}/own-share", patient=me.user.id)
    run.call(me, "GET {p}/holdings", {"holdings": 1})
    run.call(me, "PUT {p}/holdings/{id}/maker", id=app["id"])
    run.call(guardian, "GET /v1/account/export", b"PK")


def _managing(run, site):
    admin, leaver = site.add_user(Role.ADMIN), site.add_user(Role.CLINICIAN).user
    disabled = {"disabled": True}
    run.call(admin, "PATCH /v1/users/{id}", disabled, id=leaver.id, json=disabled)
    invited = admin.ask("POST /v1/users", json={"email": site.new_email(), "role": "patient"})
    run.call(admin, "DELETE /v1/users/{id}", id=invited["id"])
    run.command("glycast user enable", leaver.email)
    run.command("glycast user disable", leaver.email)


def _with_mail_and_vendors(run, site):
    """On a service of its own, as mail changes how invitations are answered."""
    with mail_server() as inbox, vendor_mock() as vendors:
        outside = {"mail_url": inbox.url, "vendor_url": vendors.url, "public_url": site.url}
        service = site.new_deployment(**outside).start()
        account, proof = service.add_user(), {"password": _PASSWORD}
        account.post(account.link, json=proof)
        me = Caller(service.url, {"Authorization": account.headers["Authorization"]})
        run.call(me, "POST /v1/email", json=proof | {"email": "new@example.org"})
        [(_, text)] = until(lambda: inbox)
        run.call(me, "PUT /v1/email", json={"code": re.search(r"(\w{4}-){3}\w{4}", text)[0]})
        vendors.add("wearer", _PASSWORD, "ous", Wearer(readings=[(int(time.time()), 120)]))
        login = proof | {"vendor": "dexcom", "username": "wearer"}
        for _ in range(2):
            ticket = run.call(me, "POST {p}/vendor-sign-ins", {"people": 1}, json=login)["ticket"]
            chosen = {"ticket": ticket, "person_id": "wearer"}
            link = run.call(me, "POST {p}/vendor-links", _HAS_ID, json=chosen)
            run.call(me, "GET {p}/vendor-links", {"vendor_links": 1})
            run.call(me, "DELETE {p}/vendor-links/{id}", id=link["id"])
        run.call(me, "DELETE /v1/account", json=proof)
        service.kill()


def _teams(run, site):
    lead, me, colleague = (
        site.add_user(Role.CLINICIAN),
        site.add_user(),
        site.add_user(Role.CLINICIAN),
    )
    team = {"id": run.call(lead, "POST /v1/teams", _HAS_ID, json={"name": "Clinic"})["id"]}
    joining, invited = {"email": colleague.user.email}, {"email": me.user.email}
    run.call(lead, "POST /v1/teams/{id}/members", {"members": 1}, json=joining, **team)
    run.call(colleague, "GET /v1/team-invitations", {"teams": 1})
    run.call(colleague, "PUT /v1/teams/{id}/membership", {"members": 2}, **team)
    run.call(lead, "GET /v1/teams", {"teams": bool})
    run.call(lead, "DELETE /v1/teams/{id}/members/{email}", **joining, **team)
    run.call(lead, "POST /v1/teams/{id}/invitations", {"password_link": None}, json=invited, **team)
    run.call(lead, "GET /v1/teams/{id}/invitations", {"emails": 1}, **team)
    run.call(me, "GET {p}/invitations", {"teams": 1})
    run.call(me, "DELETE {p}/invitations/{id}", **team)
    lead.ask("POST /v1/teams/{id}/invitations", json=invited, **team)
    run.call(lead, "DELETE /v1/teams/{id}/invitations/{email}", **invited, **team)
    me.ask("POST {p}/shares", json={"team_id": team["id"]})
    # The last part of this address is the patient's id.
    run.call(lead, "DELETE /v1/teams/{id}/patients/{email}", email=me.user.id, **team)
    run.call(lead, "DELETE /v1/teams/{id}", json={"name": "Clinic"}, **team)


def _uploaders(run, site):
    me, name = site.add_user(), {"name": "Phone"}
    site.app_of(me).ask("POST /api/v1/entries", json=[{"type": "sgv", "sgv": 100, "date": 10**14}])
    run.call(me, "GET {p}/uploaders/refused", {"refused": 1})
    uploader = run.call(me, "POST {p}/uploaders", _HAS_ID, json={"name": "App"})["id"]
    run.call(me, "GET {p}/uploaders", {"uploaders": 2})
    run.call(me, "PATCH {p}/uploaders/{id}", name, id=uploader, json=name)
    run.call(me, "DELETE {p}/uploaders/{id}", id=uploader)


def pages(run):
    """What a page shows comes from the routes that are timed on their own."""
    if run.is_first_size:
        me = run.site.add_user()
        for route, expected in {
            "GET /": b"<script",
            "GET /static/app/main.js": b"import",
            "GET /docs": b"<script",
            "GET /openapi.json": {"paths": bool},
            "GET /healthz": {"status": "ok"},
            "GET /readyz": {"status": "ok"},
        }.items():
            run.repeat(me, route, expected)
        run.repeat(me, "POST /v1/qr-code", {"rows": bool}, json={"text": run.site.url})
