"""Pretrained sentence encoders: where their files are, how they run, and the cache of their vectors."""
