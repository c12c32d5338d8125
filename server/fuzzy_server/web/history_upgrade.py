"""Rewrites the addresses that earlier releases stored in histories, so that they still open."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from fuzzy_server.web.digests import digest_of, opening_of


def upgraded_address(address: str, detail: str) -> str:
    """Give today's address for a history entry. A visit's `detail` is the start of its passage."""
    parts = urlsplit(address)
    fields = dict(parse_qsl(parts.query))
    if parts.path == "/" and fields.pop("mode", "") == "quotes":
        return f"/quotes?{urlencode(fields)}"
    start = fields.get("start", "")
    if parts.path == "/document" and start.isdecimal() and detail and "check" not in fields:
        passage = {
            "source": fields.get("source", ""),
            "start": start,
            "end": int(start) + len(detail),
            "check": digest_of(detail),
            "opening": opening_of(detail),
        }
        return f"/document?{urlencode(passage)}"
    return address
