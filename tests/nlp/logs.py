from zoneinfo import ZoneInfo

from glycast.domain.draft import Habits
from glycast.domain.time import parse_time
from glycast.nlp.drafting import draft_log
from glycast.nlp.foods.locale import Locale

# A Wednesday.
SAID_AT = parse_time("2026-03-04T22:30:00Z")


def drafter(table):
    def draft(text, *, said_at=SAID_AT, zone="UTC", country=None, language="en", **habits):
        known = Habits(**{name: tuple(values) for name, values in habits.items()})
        place = {"zone": ZoneInfo(zone), "locale": Locale(language, country)}
        return draft_log(text, said_at=said_at, table=table, habits=known, **place)

    return draft


def asks_about(draft, topic):
    return any(question.about == topic for question in draft.questions)
