"""Reads a list of categories for `cloud`."""


def read_categories(text: str) -> dict[str, list[str]]:
    """Parse lines of `name: description` into each category's descriptions.

    A name alone is its own description.
    """
    categories: dict[str, list[str]] = {}
    for name, _, description in (line.partition(":") for line in text.splitlines() if line.strip()):
        categories.setdefault(name.strip(), []).append(description.strip() or name.strip())
    return categories
