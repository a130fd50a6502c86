from zoneinfo import ZoneInfo

from glycast.domain.draft import Habits
from glycast.domain.time import parse_time
from glycast.nlp.drafting import draft_log

# A Wednesday.
SAID_AT = parse_time("2026-03-04T22:30:00Z")


def drafter(table):
    def draft(text, *, said_at=SAID_AT, zone="UTC", **habits):
        known = Habits(**{name: tuple(values) for name, values in habits.items()})
        return draft_log(text, said_at=said_at, zone=ZoneInfo(zone), table=table, habits=known)

    return draft


def asks_about(draft, topic):
    return any(question.about == topic for question in draft.questions)
