"""One page to its views and outgoing links; a crawl's links to anchor views."""
