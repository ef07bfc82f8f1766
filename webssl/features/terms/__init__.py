"""Views made of terms: words, their counts, and the vocabularies that weigh them."""
