"""Label tables: read, matched to pages, edited."""
