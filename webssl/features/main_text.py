"""A page's main text, found from the lengths of its blocks, so in any language and with no other page at hand."""

from webssl.records import ParsedPage

LONGEST_SOURCE = 60_000  # characters
LONGEST_SUMMARY = 300
SHORTEST_PARAGRAPH = 80
ENOUGH_TEXT = 1200


def main_text(page: ParsedPage) -> str:
    """What a page says of itself, then its paragraphs, and only if those are few its short blocks, which are menus."""
    blocks = page.text[:LONGEST_SOURCE].split("\f")
    paragraphs = [block for block in blocks if len(block) >= SHORTEST_PARAGRAPH and len(block.split(None, 8)) > 8]
    parts = [page.title[:LONGEST_SUMMARY], page.description[:LONGEST_SUMMARY], *paragraphs]
    if sum(map(len, parts)) < ENOUGH_TEXT:
        parts += [block for block in blocks if block not in paragraphs]
    return " ".join(parts)
