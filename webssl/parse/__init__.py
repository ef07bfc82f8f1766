"""One page to its strings and outgoing links."""
