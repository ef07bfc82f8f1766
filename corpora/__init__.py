"""The sample crawl and the list of named corpora."""
