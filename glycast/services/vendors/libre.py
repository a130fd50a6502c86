"""LibreLinkUp, through pylibrelinkup. An account follows people who wear a Libre sensor.

For each it gives the newest reading, and twelve hours of history at longer steps.
"""

from functools import partial
from itertools import takewhile
from typing import Any
from uuid import UUID

import orjson
import pylibrelinkup as library
import requests
from pydantic import ValidationError
from pylibrelinkup.models.data import GlucoseMeasurement, Patient

from glycast.domain.entries import Reading
from glycast.domain.time import Instant
from glycast.domain.vendors import (
    Login,
    Person,
    Session,
    SessionEndedError,
    Trouble,
    VendorError,
)
from glycast.notifications import exchange, network_guard
from glycast.services.vendors import web

# By the `status` in an answer's body.
_NOT_AUTHENTICATED, _NOT_FOLLOWED, _WRONG_REGION, _APP_TOO_OLD = 2, 4, 911, 920


class _Client(library.PyLibreLinkUp):
    def __init__(
        self, region: str, stand_in_url: str | None, email: str = "", password: str = ""
    ) -> None:
        super().__init__(email, password, library.APIUrl.from_string(region))
        # The library would strip a password of its outer spaces.
        self.login_args.password = password
        if stand_in_url:
            self.api_url = f"{stand_in_url}/{region}"

    @classmethod
    def resumed(cls, session: Session, stand_in_url: str | None) -> "_Client":
        client = cls(session.region, stand_in_url)
        client.token, client.account_id_hash = session.token, session.account
        return client

    def _call_api(self, url: str) -> dict[str, Any]:
        response = web.request("GET", url, headers=self._get_headers())
        is_json = "json" in response.headers.get("Content-Type", "")
        answer: dict[str, Any] = orjson.loads(response.content) if is_json else {}
        status = answer.get("status")
        if response.status_code in (400, 401) or status in (_NOT_AUTHENTICATED, _WRONG_REGION):
            raise SessionEndedError
        if status in (_NOT_FOLLOWED, _APP_TOO_OLD):
            raise VendorError(Trouble.NOT_SHARED if status == _NOT_FOLLOWED else Trouble.OUTDATED)
        if not (response.ok and is_json) or status:
            raise web.refusal(response)
        return answer


def sign_in(login: Login, stand_in_url: str | None) -> Session:
    """Any region's server says which region is the account's."""
    region = login.region
    for _ in range(2):
        client = _Client(region, stand_in_url, login.username, login.password)
        try:
            with web.failures_as_trouble():
                # The library makes this one request by itself, with no time limit.
                exchange.attempt(partial(_authenticate, client), network_guard.ANYWHERE)
        except exchange.NotDeliveredError:
            raise VendorError(Trouble.UNREACHABLE) from None
        except library.RedirectError as redirect:
            region = redirect.region.name.lower()
        else:
            return Session(region, str(client.account_id_hash), str(client.token))
    raise VendorError(Trouble.REGION)


def people(session: Session, stand_in_url: str | None) -> list[Person]:
    client = _Client.resumed(session, stand_in_url)
    with web.failures_as_trouble():
        return list(map(_person, client._call_api(f"{client.api_url}/llu/connections")["data"]))


def readings_after(
    session: Session, person_id: str, after: Instant, stand_in_url: str | None
) -> list[Reading]:
    """The library's model of the whole answer is not used: it refuses one with an alarm in it."""
    with web.failures_as_trouble():
        data = _Client.resumed(session, stand_in_url)._get_graph_data_json(UUID(person_id))["data"]
        newest = data["connection"].get("glucoseMeasurement")
        records = [*(data["graphData"] or ()), *([newest] if newest else ())]
        return list(takewhile(lambda one: one.time > after, map(_reading, reversed(records))))


def _authenticate(client: _Client) -> None:
    try:
        client.authenticate()
    except (library.TermsOfUseError, library.PrivacyPolicyError):
        raise VendorError(Trouble.TERMS) from None
    except library.EmailVerificationError:
        raise VendorError(Trouble.EMAIL) from None
    except library.AuthenticationError as error:
        raise VendorError(_cause_of_refusal(error.__context__)) from None
    except requests.HTTPError as error:
        if error.response is not None and error.response.status_code in (400, 401):
            raise VendorError(Trouble.PASSWORD) from None
        raise
    except ValueError as error:
        if "APIUrl" in str(error):
            raise VendorError(Trouble.REGION) from None
        raise


def _cause_of_refusal(invalid: BaseException | None) -> Trouble:
    """The library takes any answer that it cannot parse for a wrong password."""
    match invalid.errors()[0]["input"] if isinstance(invalid, ValidationError) else None:
        case {"message": "locked"}:
            return Trouble.LOCKED
        case {"status": status} if status == _WRONG_REGION:
            return Trouble.REGION
        case {"id": _} | {"authTicket": _}:
            # The password was right, and the account's description has changed shape.
            return Trouble.OUTDATED
    return Trouble.PASSWORD


def _person(connection: dict[str, Any]) -> Person:
    patient, newest = Patient.model_validate(connection), connection.get("glucoseMeasurement")
    name = f"{patient.first_name} {patient.last_name}".strip()
    return Person(str(patient.patient_id), name, _reading(newest) if newest else None)


def _reading(record: dict[str, Any]) -> Reading:
    # `Timestamp` is the phone's wall clock, with no zone.
    measured = GlucoseMeasurement.model_validate(record)
    return Reading(int(measured.factory_timestamp.timestamp()), measured.value_in_mg_per_dl)
