"""Limits on one record. They lie far above real use, and bound the memory that a broken file can take."""

MAX_RECORD = 20_000_000  # characters; a very long novel has three million
MAX_MESSAGE = 80_000_000  # bytes of a mail with its attachments
MAX_WORD_PART = 50_000_000  # bytes of XML in a Word file; a long novel has ten million
MAX_PARSED_RECORD = 400_000_000  # CoreNLP writes several hundred characters a word
MAX_PARSED_JSON, MAX_JSON_OBJECTS = 150_000_000, 1_500_000  # JSON is decoded whole; CoreNLP has four objects a word
MAX_UNPACKED = 1_000_000_000  # bytes of a packed file that cannot be read as a stream
MAX_LOADED, MAX_LOADING_SECONDS = 900_000_000, 600  # bytes of memory and CPU time for a library to load one file
MAX_XML_DEPTH = 50
MAX_SENTENCE_WORDS = 20_000
MAX_METADATA_FIELDS = 200
MAX_METADATA_CHARACTERS = 500  # of a field's name, and of its value


class BadRecord(Exception):
    """One record cannot be used. The message is the reason, and reading goes on with the next record."""


class UnreadableFile(Exception):
    """The file, or the rest of it, cannot be read. The message says why, and what to do about it."""


def too_long(limit: int) -> str:
    return f"longer than the limit of {limit:,} characters a record"
