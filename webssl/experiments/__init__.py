"""The reports: protocols, trials, tables and figures."""
