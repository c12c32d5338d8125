"""Character references in files that keep their own text."""

import html
import unicodedata

ENTITY = r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});"


def unread_from(entity: str) -> int:
    """Where the part starts that a sentence flows over. A letter or a sign is never passed over."""
    meant = html.unescape(entity)
    if meant == "&":
        return 1
    if meant in "%‰§¶#" or meant == entity:
        return len(entity)
    return 0 if unicodedata.category(meant[0]).startswith(("Z", "P", "Cf")) else len(entity)
