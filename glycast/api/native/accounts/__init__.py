"""Accounts, logins, shares and teams."""
