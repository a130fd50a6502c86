"""A looper's card on Now, and a page on another site that calls with a token."""

import httpx
from playwright.sync_api import expect

from glycast.domain.time import HOUR, MINUTE, now
from tests.api.nightscout.apps import post, sha1, treatment
from tests.api.web.visitors import ME
from tests.support.loop_uploads import trio
from tests.support.notification_mock import notification_mock


def app_of(wearer):
    secret = wearer.post(f"{ME}/uploaders", json={"name": "Trio"}).json()["secret"]
    return httpx.Client(base_url=wearer.base_url, headers={"api-secret": sha1(secret)})


def test_a_follower_sees_the_loop_run_and_is_told_when_it_has_not(visit, wearer, add_person):
    wearer.wear_sensor([140] * 12)
    wearer.share_with(follower := add_person())
    with app_of(wearer) as app:
        post(app, "devicestatus", trio(now() - 42 * MINUTE))
        post(app, "treatments", treatment(now() - 53 * HOUR - 9 * MINUTE, "Site Change"))
        page = visit(follower, wearer.page("now"))
        card = page.locator(".card.loop")
        expect(card).to_contain_text("No run of Trio has reached Glycast for 4")
        expect(card).to_contain_text("Reservoir8.35 unitsAs of 4")
        expect(card).to_contain_text("Site age2 d 5 h")
        expect(card.locator(".chart")).to_have_count(0)

        post(app, "devicestatus", trio(now() - 5))
    page.reload()
    expect(card).to_contain_text("Trio's own prediction")
    expect(card.locator(".notice")).to_have_count(0)


def test_another_site_can_read_with_a_token_but_never_with_the_session(visit, wearer):
    page, url = visit(wearer), str(wearer.base_url).rstrip("/")
    ask = "([url, options]) => fetch(url, options).then((r) => r.status, () => 'hidden')"
    with app_of(wearer) as app, notification_mock() as other_site:
        # The same host on another port, so the browser would send the session's cookie.
        page.goto(f"http://127.0.0.1:{other_site.server_port}/")
        answers = [
            page.evaluate(ask, [url + path, options])
            for path, options in [
                (ME, {"headers": {"Authorization": f"Bearer {wearer.token}"}}),
                ("/pebble", {"headers": {"api-secret": app.headers["api-secret"]}}),
                ("/api/v1/entries.json", {}),
                (ME, {"credentials": "include"}),
                (ME, {"credentials": "include", "headers": {"Authorization": "Basic x"}}),
                ("/v1/tokens", {"method": "POST"}),
            ]
        ]
    visit.faults = [fault for fault in visit.faults if str(other_site.server_port) not in fault]
    assert answers == [200, 200, 401, "hidden", "hidden", "hidden"]
