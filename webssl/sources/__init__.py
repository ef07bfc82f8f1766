"""Files to a stream of pages."""
