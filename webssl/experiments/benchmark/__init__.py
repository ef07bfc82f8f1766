"""Every algorithm and way of asking, on the labelled web corpora."""
