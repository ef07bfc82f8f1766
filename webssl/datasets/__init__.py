"""Named corpora and their downloads."""
