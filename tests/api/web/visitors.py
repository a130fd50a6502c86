"""A running service with people in it, and browsers that they have logged in to."""

from itertools import count
from urllib.parse import urlsplit

import httpx
from playwright.sync_api import expect

from glycast.domain.time import MINUTE, format_time, now
from glycast.domain.users import Role
from glycast.services.accounts import logins, users

ME = "/v1/patients/me"
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1360, "height": 860}}
_numbers = count(1)


class Person(httpx.Client):
    """An account, and a client of the API that acts for it."""

    def __init__(self, url, db, role="patient", name=None, timezone="UTC"):
        self.email = f"{role}{next(_numbers)}@example.org"
        user, link_secret = users.add(db, self.email, Role(role), timezone, name)
        self.id, self.password_link = user.id, users.password_link(url, link_secret)
        self.db, self.key = db, user.key
        self.token = logins.issue_token(db, user, "test")[1]
        super().__init__(
            base_url=url,
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=60,
            event_hooks={"response": [httpx.Response.raise_for_status]},
        )

    def wear_sensor(self, values, minutes_ago=0, every_minutes=5):
        """Readings in mg/dL, oldest first."""
        # A little earlier, as the page has the server's time only to the second.
        times = range(now() - minutes_ago * MINUTE - 3, 0, -every_minutes * MINUTE)
        pairs = zip(times, reversed(values), strict=False)
        readings = [{"time": format_time(time), "value": value} for time, value in pairs]
        answer = self.post(f"{ME}/readings", json={"unit": "mg/dL", "readings": readings})
        assert answer.json()["accepted"] == len(values)

    def stored(self, name):
        return self.get(f"{ME}/{name}").json()[name]

    def share_with(self, other, **terms):
        return self.post(f"{ME}/shares", json={"email": other.email, **terms}).json()

    def page(self, name):
        return f"#/patients/{self.id}/{name}"


class Visits:
    """Notes each script error, breach of the policy and request to another host."""

    def __init__(self, browser, url):
        self._browser, self._url = browser, url
        self.contexts, self.faults = [], []

    def blank(self, device=PHONE, **options):
        usual = {"base_url": self._url, "locale": "en-GB", "timezone_id": "UTC"}
        # Each new browser would fetch every file for it, so only its own tests allow it.
        usual["service_workers"] = "block"
        context = self._browser.new_context(**usual | device | options)
        context.set_default_timeout(30_000)
        context.on("weberror", lambda failure: self.faults.append(failure.error.stack))
        context.on("console", self._note_breach)
        context.on("request", self._note_other_host)
        self.contexts.append(context)
        return context.new_page()

    def __call__(self, person, address=None, device=PHONE, page=None, **options):
        page = page or self.blank(device, **options)
        page.goto(f"/#login={person.token}")
        expect(page.locator(".page")).to_be_visible()
        if address:
            go(page, address)
        return page

    def _note_breach(self, message):
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            self.faults.append(message.text)

    def _note_other_host(self, request):
        if urlsplit(request.url).netloc not in ("", urlsplit(self._url).netloc):
            self.faults.append(request.url)


def go(page, address):
    if not page.url.endswith(address):
        page.evaluate(
            "to => new Promise(done => { onhashchange = () => done(); location.hash = to })",
            address,
        )
    expect(page.locator("main:not([aria-busy])")).to_be_visible()


def put_away(page):
    """A headless tab is never hidden by itself."""
    page.evaluate("""() => {
        Object.defineProperty(document, "hidden", { value: true });
        document.dispatchEvent(new Event("visibilitychange"));
    }""")


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def submit(page, name, fields=()):
    """Fills the open dialog, and waits until it has been taken."""
    dialog = page.get_by_role("dialog").last
    for label, value in dict(fields).items():
        dialog.get_by_label(label, exact=True).fill(value)
    title = dialog.get_attribute("aria-label")
    press(dialog, name)
    expect(page.get_by_role("dialog", name=title, exact=True)).to_be_hidden()
