"""The logs here are model-written and model-labelled."""

import string

import pytest

from glycast.domain.time import MINUTE
from glycast.nlp.lang import LANGUAGES, rows
from tests.nlp.logs import SAID_AT, asks_about


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "hundertfünfzig Gramm Banane, vor zwanzig Minuten viereinhalb Einheiten gespritzt"),
        ("es", "ciento cincuenta gramos de plátano, me puse 4,5 unidades hace veinte minutos"),
        ("fr", "cent cinquante grammes de banane, j'ai fait 4,5 unités il y a vingt minutes"),
        ("ro", "150 de grame de banană, am făcut 4,5 unități acum douăzeci de minute"),
    ],
)
@pytest.mark.parametrize("is_own", [True, False])
def test_a_log_is_read_in_the_language_that_it_is_in(draft, language, text, is_own):
    made = draft(text, language=language if is_own else "en")
    assert (made.language, made.questions) == (language, ())
    assert [(item.food, item.grams) for item in made.meal.items] == [("Banana", 150)]
    assert [(dose.units, dose.time) for dose in made.doses] == [(4.5, SAID_AT - 20 * MINUTE)]


# Each holds insulin that was planned, missed, another's, or told in words that the rules lack.
DOUBTFUL = {
    "de": "spritze nachher 6 Einheiten|6 IE vergessen|mein Mann hat 6 Einheiten gespritzt|Pizza, "
    "sollte 6 IE nehmen|normalerweise 6 IE|Insulin wie immer|sechs gespritzt|Pizza, 6 gebolt|"
    "keine 6 Einheiten gespritzt|noch 6 IE im Pen|6 oder 8 Einheiten",
    "es": "me pondré 6 unidades|olvidé las 6 unidades|mi marido se puso 6 unidades|suelo ponerme "
    "6 unidades|no me puse 6 unidades|me puse la rápida|pizza, me pinché|quedan 6 unidades",
    "fr": "je vais faire 6 unités|oublié mes 6 unités|mon mari a fait 6 unités|d'habitude 6 unités|"
    "je n'ai pas fait 6 unités|j'ai fait mon insuline|il reste 6 unités|pizza, je me suis piqué",
    "ro": "o să fac 6 unități|am uitat 6 unități|soțul a făcut 6 unități|de obicei 6 unități|"
    "nu am făcut 6 unități|am făcut insulina|mai am 6 unități în pen|pizza, m-am injectat",
}


@pytest.mark.parametrize(
    ("language", "text"), [(code, text) for code in DOUBTFUL for text in DOUBTFUL[code].split("|")]
)
def test_insulin_that_is_not_plainly_told_is_never_a_dose_without_a_question(draft, language, text):
    made = draft(text, language=language)
    is_untaken = any(
        word in text for word in ("vergessen", "sollte", "olvid", "oubli", "uitat", "kein", "no me")
    )
    is_untaken |= any(word in text for word in ("vais", "o să", "pondré", "pas fait", "nu am"))
    assert asks_about(made, "dose") or (is_untaken and not made.doses)


@pytest.mark.parametrize(
    "text",
    [
        "ho mangiato due fette di pane con la marmellata",
        "twee boterhammen met kaas en een glas melk",
        "две сосиски и четыре единицы",
    ],
)
def test_a_language_that_we_lack_is_said_to_be_so(draft, text):
    made = draft(text)
    assert [question.about for question in made.questions] == ["dose", "food"]
    assert "language" in made.questions[1].text


def test_a_question_is_put_in_the_language_of_the_log(draft):
    (question,) = draft("zwei Scheiben Zorblatki", language="de").questions
    assert "kenne ich nicht" in question.text


@pytest.mark.parametrize("row", rows("messages.csv"), ids=lambda row: row["code"])
def test_a_message_has_the_same_gaps_in_every_language(row):
    gaps = ([p[1] for p in string.Formatter().parse(row[code])].count("") for code in LANGUAGES)
    assert (len(set(gaps)), all(row[code] for code in LANGUAGES)) == (1, True)
