"""What a link keeps of a passage, so that the passage can be recognised and found again."""

import hashlib

_OPENING_CHARACTERS = 48


def digest_of(text: str) -> str:
    """Give a short hash of a passage's text."""
    return hashlib.blake2s(text.encode(), digest_size=5).hexdigest()


def opening_of(text: str) -> str:
    """Give the first characters of a passage, by which it is looked for if it has moved."""
    return text[:_OPENING_CHARACTERS]
