"""Protocols, metrics, tables and figures."""
