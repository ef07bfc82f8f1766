"""Getting to know a crawl: which pages to label, to find and to group."""
