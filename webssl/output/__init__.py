"""What webssl writes: files that appear whole, tables, reports, and the place of its cache."""
