"""Alerts, their rules, and the channels that carry them."""

from glycast.api.native.alerts import alert_rules, alerts, channels, stream

ROUTERS = (alerts.router, alert_rules.router, stream.router, channels.router)
