"""Glucose forecasts, and the models that make them."""

from glycast.api.native.forecasts import accuracy, forecasts, insulin_settings, models

ROUTERS = (forecasts.router, accuracy.router, models.router, insulin_settings.router)
