"""Connections, transactions and column types, which every feature shares."""
