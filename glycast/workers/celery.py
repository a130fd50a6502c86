"""Where Celery's own command looks for the app: `celery -A glycast.workers inspect active`."""

from glycast.settings import Settings
from glycast.workers.celery_app import celery_app

app = celery_app(Settings())
