import pytest
from sqlalchemy import update

from glycast.analysis.simulation import Habit
from glycast.domain.users import Role
from glycast.services.accounts import logins, shares, users
from glycast.services.demo import SimulatedPhone
from glycast.storage.accounts import users as user_rows
from glycast.storage.accounts.shares import Terms
from tests.support.deployments import Deployment


@pytest.fixture(scope="package")
def site(tmp_path_factory, food_table):
    """One `glycast serve` for the whole manual, with its `.db`."""
    site = Deployment(tmp_path_factory.mktemp("manual"), food_table=food_table)
    try:
        with site.start().database() as site.db:
            yield site
    finally:
        site.kill()


@pytest.fixture
def variables(site):
    """New accounts for each page: a simulated patient, their clinician and an admin."""
    with site.db.write() as connection:
        connection.execute(update(user_rows.users).values(email=user_rows.users.c.id + "@earlier"))
    patient, clinician, _ = accounts = [
        users.add(site.db, f"{role}@example.org", role).user
        for role in (Role.PATIENT, Role.CLINICIAN, Role.ADMIN)
    ]
    SimulatedPhone(site.db, patient, Habit(120, 0.05, seed=1)).upload_what_is_new()
    shares.grant_to_user(site.db, patient, clinician.email, Terms())
    tokens = [logins.issue_token(site.db, account, "manual")[1] for account in accounts]
    named = dict(zip(("TOKEN", "CLINICIAN_TOKEN", "ADMIN_TOKEN"), tokens, strict=True))
    return named | {"ID": patient.id, "GLYCAST": site.url, "GLYCAST_PUBLIC_URL": site.url}
