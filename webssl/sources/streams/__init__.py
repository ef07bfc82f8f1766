"""Bytes, compressed or not, and the files of folders and archives."""
