"""Files to a stream of pages; labels; named corpora."""
