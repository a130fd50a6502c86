"""The whole service inside the test's process, with jobs run when the test says."""

from itertools import count

from fastapi.testclient import TestClient

from glycast.api.app import create_app
from glycast.domain.jobs import Queue
from glycast.domain.users import Role
from glycast.services.accounts import logins, users
from glycast.services.jobs import job_runner, schedule

ME = "/v1/patients/me"


class Glycast:
    def __init__(self, settings, db):
        self.settings, self.db = settings, db
        self.app = create_app(settings, db)
        self._numbers = count(1)

    def anonymous(self):
        return TestClient(self.app)

    def add_user(self, role="patient", timezone="UTC", email=None):
        """A logged-in client, with `.user`, and the `.link` that sets its password."""
        email = email or f"{role}{next(self._numbers)}@example.org"
        user, link_secret = users.add(self.db, email, Role(role), timezone)
        _, token = logins.issue_token(self.db, user, "test")
        client = TestClient(self.app, headers={"Authorization": f"Bearer {token}"})
        client.user, client.link_secret, client.link = user, link_secret, f"/password/{link_secret}"
        return client

    def tick(self):
        """Whatever a worker does by the clock, once."""
        for step, _ in schedule.timers(self.db, self.settings):
            step()
        schedule.queue_due_work(self.db, self.settings.retention_days)

    def run_jobs(self, queues=tuple(Queue)):
        """Until none is due. Gives the jobs that were run."""
        ran = []
        while due := [job for queue in queues for job in job_runner.claim_due(self.db, queue, 100)]:
            job_runner.attempt_all(self.db, self.settings, due)
            ran += due
        return ran
