"""The Celery workers and scheduler, and the supervisor that runs them beside the API."""
