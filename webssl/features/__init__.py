"""Views to matrices: words, stems, their weights, chi-square and topics."""
