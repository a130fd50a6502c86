"""Spoken and typed meal logs, and the foods that they name."""

from glycast.api.native.meal_logs import foods, log_files, logs

ROUTERS = (logs.router, log_files.router, foods.router, foods.table_router)
