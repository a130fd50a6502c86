"""The CPU that pulled patients cost, and how long a low takes while a vendor hangs.

A real service pulls from the loopback mock, over TLS. Only the service's processes are counted.
"""

import random
import ssl
import tempfile
import time
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

import click
import psutil
import trustme
from sqlalchemy import func, select, update

from benchmarks.speed.figures import DATABASES
from benchmarks.speed.timing import until
from glycast.domain.glucose import Unit
from glycast.domain.time import DAY, HOUR, MINUTE, now
from glycast.domain.users import Role
from glycast.domain.vendors import Credentials, Login, Session, Vendor
from glycast.services.accounts import users
from glycast.services.vendors.fetching import SWEEP_SECONDS
from glycast.services.vendors.outcomes import PULL_SECONDS
from glycast.services.vendors.vault import Vault
from glycast.settings import Settings
from glycast.storage import vendor_links
from glycast.storage.accounts.makers import Maker
from glycast.storage.forecasts.forecasts import forecasts
from glycast.storage.timeline.readings import readings
from tests.support.deployments import Deployment
from tests.support.notification_mock import notification_mock
from tests.support.servers import postgres_server
from tests.support.uploads import ending_now, upload
from tests.support.vendor_mock import Wearer, vendor_mock

_LINKS = vendor_links.vendor_links


def _wearer(vendor, offset):
    """Dexcom measures every five minutes and Libre every minute, each at its own second."""
    start = now() + offset
    if vendor is Vendor.DEXCOM:
        return Wearer(readings=[(t, 120) for t in range(start - DAY, start + HOUR, 5 * MINUTE)])
    history = [(t, 120) for t in range(start - 12 * HOUR, start + HOUR, 5 * MINUTE)]
    live = [(t, 120) for t in range(start - 10 * MINUTE, start + HOUR, MINUTE)]
    return Wearer(readings=live, history=history)


def _add_links(db, settings, vendors, of_vendors):
    vault, shuffler = Vault(settings), random.Random(1)
    with db.write() as connection:
        for n, vendor in enumerate(of_vendors):
            email, region = f"pulled{n}@example.org", "us"
            patient = users.create(connection, email, Role.PATIENT, "UTC", None, Unit.MG_DL)
            account = vendors.add(
                email, "password", region, _wearer(vendor, shuffler.randrange(300))
            )
            vendors.sessions[token := str(uuid4())] = account
            session = Session(region, sha256(account.id.encode()).hexdigest(), token)
            held = Credentials(
                Login(vendor, email, "password", region), session, account.wearers[0].id
            )
            sealed = vault.seal(held, patient.id)
            vendor_links.put(connection, patient.key, vendor, "mock", sealed, Maker(patient.key))


def _count(db, condition):
    with db.read() as connection:
        return connection.scalar(select(func.count()).where(condition))


def _spread_out(db):
    """As links are that were made on different days."""
    key = _LINKS.c.patient_key
    times = {"due_at": now() + key % PULL_SECONDS, "swept_at": now() - key * 997 % SWEEP_SECONDS}
    with db.write() as connection:
        connection.execute(update(_LINKS).values(times))


def _cpu_seconds(service):
    parent = psutil.Process(service.processes[0].pid)
    return sum(sum(one.cpu_times()[:2]) for one in (parent, *parent.children()))


def _slowest_low(phone, others):
    seconds = []
    for other in others:
        before, started = len(phone.arrivals), time.monotonic()
        upload(other, ending_now([45]))
        until(lambda: len(phone.arrivals) > before)  # noqa: B023
        seconds.append(phone.arrivals[-1][0] - started)
        time.sleep(2)
    return max(seconds)


@click.command(help=__doc__)
@click.option("--dexcom", default=500, show_default=True, help="Patients.")
@click.option("--libre", default=500, show_default=True, help="Patients.")
@click.option("--seconds", default=300, show_default=True, help="Over which CPU is counted.")
@click.option("--database", type=click.Choice(DATABASES, case_sensitive=False), default="SQLite")
def main(dexcom, libre, seconds, database):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        vendors, phone = map(stack.enter_context, (vendor_mock(tls), notification_mock()))
        settings = {"vendor_url": vendors.url, "notify_networks": "127.0.0.1/32"}
        if database == "PostgreSQL":
            settings["database_url"] = stack.enter_context(postgres_server()).new_database()
        service = Deployment(folder, **settings)
        service.env["REQUESTS_CA_BUNDLE"] = str(folder / "ca.pem")
        stack.callback(service.kill)
        db = stack.enter_context(service.start().database())
        others = [service.add_user(f"other{n}@example.org") for n in range(10)]
        for other in others:
            other.post("/v1/channels", json={"url": phone.url})
        until(lambda: len(phone.arrivals) == len(others))

        def share_of_a_core(span):
            spent, started = _cpu_seconds(service), time.monotonic()
            time.sleep(span)
            return (_cpu_seconds(service) - spent) / (time.monotonic() - started)

        idle = share_of_a_core(10)
        linked = [Vendor.DEXCOM] * dexcom + [Vendor.LIBRE] * libre
        _add_links(db, Settings(**service.settings), vendors, linked)
        while _count(db, _LINKS.c.pulled_at.is_(None)):
            time.sleep(1)
        _spread_out(db)
        time.sleep(10)
        requests, start = vendors.requests, now()
        pulling = share_of_a_core(seconds)
        rate, late = (vendors.requests - requests) / seconds, _LINKS.c.pulled_at < now() - MINUTE
        click.echo(f"Idle: {idle:.1%} of a core")
        click.echo(f"Pulling, storing, judging and forecasting: {pulling:.1%} of a core")
        click.echo(f"{rate:.1f} requests a second; {_count(db, late)} links over a minute old")
        stored, made = (_count(db, at >= start) for at in (readings.c.time, forecasts.c.based_on))
        click.echo(f"{stored:,} readings were stored, and {made:,} forecasts made")
        click.echo(f"Slowest low while pulling: {_slowest_low(phone, others[:5]):.2f} s")
        vendors.failing = dict.fromkeys(Vendor, "hang")
        time.sleep(8)
        click.echo(f"Slowest low while both vendors hang: {_slowest_low(phone, others[5:]):.2f} s")


if __name__ == "__main__":
    main()
