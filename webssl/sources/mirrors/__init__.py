"""Folders that wget or HTTrack wrote: their files get their URLs back."""
