"""Having the LLM, if one is set, read a log that has been drafted."""

from typing import TYPE_CHECKING

from glycast.domain.draft import Draft
from glycast.domain.users import Patient
from glycast.nlp.foods.locale import Locale
from glycast.services.meal_logs.food_tables import food_table
from glycast.services.packets import attachments, packet_logs
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.storage.meal_logs.logs import Log

if TYPE_CHECKING:
    from glycast.nlp.llm.client import Llm, Prompt


def configured_llm(settings: Settings) -> "Llm | None":
    from glycast.nlp.llm.client import Llm

    key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else None
    return Llm(settings.llm_url, settings.llm_model, key) if settings.llm_url else None


def is_wanted(db: Database, settings: Settings, patient: Patient, log: Log, draft: Draft) -> bool:
    return bool(settings.llm_url) and _prompt(db, settings, patient, log, draft) is not None


def refined(db: Database, settings: Settings, patient: Patient, log: Log, draft: Draft) -> Draft:
    from glycast.nlp.llm.refining import refine

    llm = configured_llm(settings)
    if llm is None or (prompt := _prompt(db, settings, patient, log, draft)) is None:
        return draft
    locale = Locale(patient.language, patient.country)
    return refine(draft, prompt, llm, food_table(settings), locale, log.time)


def _prompt(
    db: Database, settings: Settings, patient: Patient, log: Log, draft: Draft
) -> "Prompt | None":
    from glycast.nlp.llm.refining import prompt_for

    if packet_logs.has_packet(draft):
        return None
    with db.read() as connection:
        photo = attachments.plate_of(connection, log.id)
    locale = Locale(patient.language, patient.country)
    return prompt_for(log.text or "", photo, draft, food_table(settings), locale)
