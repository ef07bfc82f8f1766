"""webssl's own algorithm: views that teach each other."""
