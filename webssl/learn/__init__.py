"""Matrices to classifiers. Nothing here knows of pages or files."""
