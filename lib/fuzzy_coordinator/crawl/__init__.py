"""The crawler: a loop that fetches pages in the order that a frontier object chooses."""
