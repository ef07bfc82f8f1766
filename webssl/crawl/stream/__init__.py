"""Pages to rows in one pass: no links, no temporary files, and each row as soon as its page has come."""
