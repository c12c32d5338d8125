"""Turns files into documents. A format's library is imported when such a file is met."""

from fuzzy_documents.readers.errors import UnreadableError
from fuzzy_documents.readers.files import read_content, read_file
from fuzzy_documents.readers.limits import MOST_FILE_BYTES
from fuzzy_documents.readers.text import decode_text

__all__ = ["MOST_FILE_BYTES", "UnreadableError", "decode_text", "read_content", "read_file"]
