"""Spoken and typed meal logs, and the foods that they name."""

from glycast.api.native.meal_logs import foods, logs

ROUTERS = (logs.router, foods.router, foods.table_router)
