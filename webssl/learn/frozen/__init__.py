"""Fitted classifiers as plain arrays."""
