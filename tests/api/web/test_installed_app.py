"""The pages as an app: the service worker, pushed alerts, and entries made with no connection."""

import json

import pytest
from playwright.sync_api import expect

from glycast.domain.time import now, parse_time
from tests.api.web.visitors import go, press, submit
from tests.support.push_service import push_service

# Chromium subscribes only with Google's service, so the test's own stands in for that one step.
_SUBSCRIBE_WITH_THE_MOCK = """
const kept = () => JSON.parse(localStorage.subscription ?? "null");
const subscription = () => kept() && {
  toJSON: kept,
  unsubscribe: async () => localStorage.removeItem("subscription"),
};
PushManager.prototype.getSubscription = async () => subscription();
PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
  localStorage.subscription ??= JSON.stringify(await subscribeWithMock(applicationServerKey));
  return subscription();
};
"""
# Asking for the notifications while one is being shown can make Chromium forget it.
_NOTE_EACH_SHOWING = """() => {
    const show = registration.showNotification.bind(registration);
    registration.showNotification = async (title, options) => {
        await show(title, options);
        setTimeout(() => (self.lastShown = options.body), 500);
    };
}"""
_SHOWN = """async () => (await registration.getNotifications()).map(
    ({ title, body, actions }) => [title, body, actions.map(({ title }) => title)])"""
_PRESS_ACKNOWLEDGE = """async (title) => {
    const notification = (await registration.getNotifications()).find((one) => one.title === title);
    const pressed = { notification, action: "acknowledge" };
    const event = new NotificationEvent("notificationclick", pressed);
    await new Promise((done) => {
        event.waitUntil = done;
        dispatchEvent(event);
    });
}"""


def until(page, condition):
    """Playwright answers the page's calls only while it is asked to wait."""
    for _ in range(1200):
        if value := condition():
            return value
        page.wait_for_timeout(50)
    raise AssertionError("gave up waiting")


def installed(visit, wearer, page=None, **options):
    page = visit(wearer, page=page or visit.blank(service_workers="allow", **options))
    until(page, lambda: page.evaluate("!!navigator.serviceWorker.controller"))
    until(page, lambda: page.evaluate("!!localStorage['last login']"))
    return page


def push_to(page, origin, message):
    devtools, registrations = page.context.new_cdp_session(page), []
    devtools.on(
        "ServiceWorker.workerRegistrationUpdated",
        lambda event: registrations.extend(event["registrations"]),
    )
    devtools.send("ServiceWorker.enable")
    registration = until(page, lambda: registrations)[0]["registrationId"]
    data = json.dumps({name: value for name, value in message.items() if name != "headers"})
    pushed = {"origin": origin, "registrationId": registration, "data": data}
    devtools.send("ServiceWorker.deliverPushMessage", pushed)


@pytest.fixture
def service():
    with push_service() as running:
        yield running


@pytest.fixture
def phone(visit, wearer, service):
    page = visit.blank(service_workers="allow", permissions=["notifications"])
    page.expose_function("subscribeWithMock", service.subscribe)
    page.add_init_script(_SUBSCRIBE_WITH_THE_MOCK)
    return installed(visit, wearer, page)


def channels(wearer):
    return wearer.get("/v1/channels").json()["channels"]


def test_one_tap_turns_alerts_on_and_the_notification_acknowledges(phone, wearer, service, website):
    expect(phone.get_by_text("will not sound these alerts, not even an urgent low")).to_be_visible()
    press(phone, "Turn on alerts for this device")
    expect(phone.get_by_role("link", name="Set up alerts")).to_be_hidden()
    until(phone, lambda: service.received)
    [worker] = phone.context.service_workers
    worker.evaluate(_NOTE_EACH_SHOWING)

    wearer.wear_sensor([45])
    [low] = until(phone, lambda: service.received[1:])
    # A repeat takes the place of the first.
    for body in (low["body"], "Again."):
        push_to(phone, website.url, low | {"body": body})
        until(phone, lambda body=body: worker.evaluate("self.lastShown") == body)
    assert worker.evaluate(_SHOWN) == [["Urgent low", "Again.", ["Acknowledge"]]]

    # The link needs no login, so it works after the session has ended.
    phone.goto("about:blank")
    phone.context.clear_cookies()
    worker.evaluate(_PRESS_ACKNOWLEDGE, "Urgent low")
    assert wearer.stored("alerts")[0]["acknowledged_by"] == wearer.email


def test_a_replaced_subscription_is_followed_and_logging_out_ends_it(phone, wearer, service):
    press(phone, "Turn on alerts for this device")
    [first] = until(phone, lambda: service.received and channels(wearer))

    phone.evaluate("localStorage.removeItem('subscription')")
    phone.reload()

    until(phone, lambda: len(service.received) == 2)
    [second] = channels(wearer)
    assert second["id"] != first["id"]
    go(phone, "#/account")
    expect(phone.get_by_text("(this device)").first).to_be_visible()
    press(phone, "Log out")
    expect(phone.get_by_role("heading", name="Log in")).to_be_visible()
    assert channels(wearer) == []
    assert phone.evaluate("localStorage['last login']") is None


def test_chromium_finds_the_app_installable(visit, wearer):
    page = installed(visit, wearer)
    found = page.context.new_cdp_session(page).send("Page.getInstallabilityErrors")
    assert {error["errorId"] for error in found["installabilityErrors"]} <= {"in-incognito"}


def test_it_opens_offline_with_no_glucose_and_sends_its_entries_once(visit, wearer):
    wearer.wear_sensor([123] * 12)
    page = installed(visit, wearer)
    expect(page.locator(".current .value")).to_have_text("123")
    page.context.set_offline(True)
    page.reload()
    expect(page.get_by_text("no glucose is shown")).to_be_visible()
    expect(page.locator("body")).not_to_contain_text("123")

    press(page, "Carbs")
    submit(page, "Save", {"Carbs, g": "35"})
    page.get_by_label("Or type it").fill("an apple")
    press(page, "Keep it")
    expect(page.get_by_text("2 entries are not on the timeline")).to_be_visible()
    typed_by = now()
    page.reload()
    expect(page.get_by_text("2 entries are not on the timeline")).to_be_visible()

    # The server takes each, but its first answers are lost.
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.context.route("**/meals", lose_the_answer, times=1)
    page.context.route("**/logs", lose_the_answer, times=1)
    page.context.set_offline(False)

    expect(page.locator(".current .value")).to_have_text("123")
    press(page, "Show entries made offline")
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_count(1)
    page.get_by_role("link", name="Open the draft").click()
    expect(page.get_by_text("not on the timeline.")).to_be_hidden()
    assert [meal["carbs_g"] for meal in wearer.stored("meals")] == [35]
    [log] = wearer.stored("logs")
    assert parse_time(log["time"]) <= typed_by


def test_an_entry_that_is_refused_later_stays_with_the_reason(visit, wearer):
    page = visit(wearer, wearer.page("log"))
    page.context.set_offline(True)
    press(page, "Carbs")
    submit(page, "Save", {"Carbs, g": "9000"})
    page.context.set_offline(False)

    press(page, "Show entries made offline")
    expect(page.get_by_role("dialog")).to_contain_text("Refused")
    assert wearer.stored("meals") == []


def test_a_dose_that_could_not_be_checked_offline_is_asked_about_later(visit, wearer):
    page = visit(wearer, wearer.page("log"))
    page.context.set_offline(True)
    press(page, "Insulin")
    submit(page, "Save", {"Units taken": "55"})
    page.context.set_offline(False)

    expect(page.get_by_text("Check what you logged offline.")).to_be_visible()
    press(page, "Show entries made offline")
    press(page, "It is right")
    expect(page.get_by_text("Check what you logged offline.")).to_be_hidden()
    assert [dose["units"] for dose in wearer.stored("doses")] == [55]
