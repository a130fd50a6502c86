"""Accounts, logins, shares and teams."""

from glycast.api.native.accounts import (
    holdings,
    patients,
    security,
    session,
    shares,
    teams,
    tokens,
    users,
)

ROUTERS = (
    patients.router,
    shares.router,
    shares.guardian_router,
    holdings.router,
    teams.router,
    session.open_router,
    session.router,
    tokens.open_router,
    tokens.router,
    users.router,
    security.open_router,
    security.router,
)
