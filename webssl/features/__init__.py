"""Views to matrices: words, stems, tf-idf, chi-square and topics."""
