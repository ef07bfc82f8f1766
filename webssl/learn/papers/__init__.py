"""The papers' semi-supervised algorithms, one file each."""
