"""The stated limits on what is read. docs/inputs.md lists them."""

MEGABYTE = 1_000_000

PAGE_BYTES = 50 * MEGABYTE  # as stored, and again once decompressed
LINE_BYTES = 3 * PAGE_BYTES  # JSON escapes make a page longer
HEADER_BYTES = MEGABYTE
LABELS_BYTES = 200 * MEGABYTE
INNER_ARCHIVE_BYTES = 20_000 * MEGABYTE
NESTING = 3  # of archives in archives, and of compression on compression

TOO_LARGE = f"larger than the limit of {PAGE_BYTES // MEGABYTE} MB a page"
