"""A true diary, told through random routes, edited, deleted, imported and undone.

After each step the timeline's insulin and carbs are the diary's, or the difference is no more than
what the open questions are about. Once those are answered, there is none.

No rule can part two events of one size that are minutes apart when nothing says that they differ.
So here a pump gives no two equal amounts within half an hour, and whoever takes a like amount by
pen that near to a pump's says "another".
"""

import random
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from glycast.domain.time import HOUR, MINUTE
from glycast.storage.timeline import entries
from tests.api.nightscout.apps import NOW, V1, new_app
from tests.api.nightscout.pump_apps import Aaps, Trio
from tests.support.diary_routes import AMOUNT
from tests.support.in_process import ME

AMOUNTS = {"doses": (2, 4, 4, 6), "meals": (15, 15, 40, 60)}
TABLES = {"doses": entries.doses, "meals": entries.meals}
ZONES = ("UTC", "Asia/Tokyo", "America/New_York")


@dataclass(eq=False)
class Truth:
    name: str
    kind: str
    # As a pump recorded them, or as they were first told.
    time: int
    first_amount: float
    is_pumped: bool
    amount: float = 0
    is_deleted: bool = False
    # What can be sent again, by who told of it.
    resends: dict = field(default_factory=dict)
    files: set = field(default_factory=set)

    @property
    def largest(self):
        return max(self.amount, self.first_amount)

    @property
    def is_told(self):
        return bool(self.resends or self.files)


def new_diary(dice):
    diary = []
    for number, minute in enumerate(sorted(dice.sample(range(0, 300, 2), 22))):
        kind, time = (
            dice.choice(list(AMOUNTS)),
            NOW - 6 * HOUR + minute * MINUTE + dice.randrange(60),
        )
        event = Truth(f"e{number}", kind, time, dice.choice(AMOUNTS[kind]), dice.random() < 0.7)
        event.is_pumped &= not any(old.is_pumped for old in like(event, diary))
        event.amount = event.first_amount
        diary.append(event)
    return diary


def like(event, diary):
    same = (e for e in diary if (e.kind, e.first_amount) == (event.kind, event.first_amount))
    return [e for e in same if e is not event and abs(e.time - event.time) < 30 * MINUTE]


class Story:
    def __init__(self, routes, dice):
        self.routes, self.dice, self.diary = routes, dice, new_diary(dice)
        self.zone, self.imports, self.documents = "UTC", {}, {}
        self.aaps = Aaps(new_app(routes.glycast, routes.patient, share_treatments=True))
        self.trio = Trio(new_app(routes.glycast, routes.patient, share_treatments=True))
        self.has_app_deleted = False

    def some(self, condition):
        found = [event for event in self.diary if condition(event)]
        return self.dice.sample(found, min(len(found), 1))

    def tell_as_person(self):
        route = self.dice.choice(["in_words", "by_number"])
        for event in self.some(lambda e: route not in e.resends and not e.is_deleted):
            if event.amount != event.first_amount:
                return
            id_, args = f"{event.name}.{route}", (event.kind,)
            is_another = not event.is_pumped and any(e.is_pumped for e in like(event, self.diary))
            # Only the first to tell of it knows to say so.
            if is_another and event.is_told:
                return
            spread = 14 * MINUTE if route == "in_words" else 4 * MINUTE
            args += (event.time + self.dice.randint(-spread, spread), event.amount)
            said = {"id_": id_, "is_separate": is_another}
            said = said if route == "in_words" else {"id": id_, "separate": is_another}
            event.resends[route] = lambda a=args, s=said: getattr(self.routes, route)(*a, **s)
            event.resends[route]()

    def tell_by_app(self):
        app = self.dice.choice(["loop://iPhone", "loop://iPhone", "xdrip"])
        for event in self.some(lambda e: e.is_pumped and app not in e.resends):
            args = (event.kind, event.time, event.first_amount, f"{event.name}-{app}", app)
            event.resends[app] = lambda a=args: self.routes.by_app(*a)
            self.documents[event.resends[app]()] = event, app

    def resend(self):
        for event in self.some(lambda e: e.resends):
            self.dice.choice(list(event.resends.values()))()

    def edit_in_app(self):
        for event in self.some(lambda e: "loop://iPhone" in e.resends):
            args = (event.kind, event.time, event.first_amount, f"{event.name}-loop://iPhone")
            self.routes.by_app(*args, notes=f"edit {self.dice.random()}")

    def delete_in_app(self):
        for name in self.dice.sample(sorted(self.documents), min(len(self.documents), 1)):
            event, app = self.documents.pop(name)
            self.routes.app.delete(f"{V1}/treatments/{name}")
            del event.resends[app]
            self.has_app_deleted = True

    def import_file(self):
        first = self.dice.randrange(len(self.diary))
        told = [event for event in self.diary[first : first + 8] if event.is_pumped]
        lines = ["time,glucose (mg/dL),carbs,bolus"]
        for event in told:
            clock = datetime.fromtimestamp(event.time, ZoneInfo(self.zone))
            amounts = [
                event.first_amount if event.kind == kind else "" for kind in ("meals", "doses")
            ]
            lines.append(f"{clock:%Y-%m-%d %H:%M},100,{amounts[0]},{amounts[1]}")
        if told:
            self._import("\n".join(lines), told)

    def import_again(self):
        for table, told in self.dice.sample(list(self.imports.values()), min(len(self.imports), 1)):
            self._import(table, told)

    def _import(self, table, told):
        import_id = self.routes.by_file(table, "pump.csv")
        self.imports[import_id] = table, told
        for event in told:
            event.files.add(import_id)

    def undo_import(self):
        for import_id in list(self.imports)[: self.dice.randrange(2)]:
            self.routes.undo(import_id)
            for event in self.imports.pop(import_id)[1]:
                event.files.remove(import_id)

    def change_zone(self):
        self.zone = self.dice.choice(ZONES)
        assert self.routes.patient.patch(ME, json={"timezone": self.zone}).status_code == 200

    def correct(self):
        for event, entry_id in self._one_plain_entry():
            event.amount = (
                event.first_amount + self.dice.choice([-1, 0.5, 1]) * event.first_amount / 2
            )
            self.routes.correct(event.kind, entry_id, **{AMOUNT[event.kind]: event.amount})

    def delete(self):
        for event, entry_id in self._one_plain_entry():
            # A pump's record outweighs the deletion of a person's, so it must be there to delete.
            if event.is_pumped == bool(
                event.files or event.resends.keys() - {"in_words", "by_number"}
            ):
                self.routes.delete(event.kind, entry_id)
                event.is_deleted = True

    def _one_plain_entry(self):
        """People settle the questions about an event before they change it."""
        kind = self.dice.choice(list(AMOUNTS))
        links = [link for link in self.questions() if link["type"] == kind]
        asked = {self.event_of(kind, link[s]["id"]) for link in links for s in ("entry", "other")}
        listed = [
            (self.event_of(kind, entry["id"]), entry["id"]) for entry in self.routes.listed(kind)
        ]
        plain = [(event, entry_id) for event, entry_id in listed if event not in asked]
        return self.dice.sample(plain, min(len(plain), 1))

    def answer(self):
        for link in self.questions()[:1]:
            first, second = (self.event_of(link["type"], link[s]["id"]) for s in ("entry", "other"))
            self.routes.decide(link, same=first is second)

    def questions(self):
        return [link for link in self.routes.links() if link["state"] != "linked"]

    def event_of(self, kind, record_id):
        with self.routes.glycast.db.read() as connection:
            key = self.routes.patient.user.key
            [record] = TABLES[kind].stored_with_ids(connection, key, [record_id])
        if record.is_by_person:
            return self.diary[int(record_id[1:].partition(".")[0])]
        return next(e for e in self.diary if e.time // MINUTE == record.said.time // MINUTE)

    def check(self):
        questions, is_mendable = self.questions(), not self.routes.notices()
        self.aaps.sync(), self.trio.sync()
        for kind in AMOUNTS:
            told = (e for e in self.diary if e.kind == kind and e.is_told and not e.is_deleted)
            counted = sum(self.routes.amounts(kind))
            in_doubt = sum(
                max(self.event_of(kind, link[side]["id"]).largest for side in ("entry", "other"))
                for link in questions
                if link["type"] == kind
            )
            assert abs(counted - sum(event.amount for event in told)) <= in_doubt, kind
            if not any("still has" in notice for notice in self.routes.notices()):
                assert sum(amount for _, amount in self.aaps.holds(kind)) == counted, kind
        # Trio never follows another app's deletion, with Nightscout either.
        if is_mendable and not self.has_app_deleted:
            assert sum(carbs for _, carbs in self.trio.meals) == sum(self.routes.amounts("meals"))


STEPS = {
    Story.tell_as_person: 8,
    Story.tell_by_app: 6,
    Story.resend: 2,
    Story.edit_in_app: 1,
    Story.delete_in_app: 1,
    Story.import_file: 1.5,
    Story.import_again: 0.7,
    Story.undo_import: 1.5,
    Story.change_zone: 1,
    Story.correct: 2,
    Story.delete: 1,
    Story.answer: 3,
}


def play(routes, seed, steps=70):
    dice = random.Random(seed)
    story = Story(routes, dice)
    for step in dice.choices(list(STEPS), list(STEPS.values()), k=steps):
        step(story)
        story.check()
    for _ in range(200):
        if not story.questions():
            return story.check()
        story.answer()
    raise AssertionError("The questions never end.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "seed"), [("sqlite", 0), ("sqlite", 1), ("postgresql", 2)], indirect=["settings"]
)
def test_the_timeline_holds_the_diary_or_asks(routes, seed):
    play(routes, seed)
