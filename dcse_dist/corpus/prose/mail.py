"""Mail and mailboxes: of each message, what its sender wrote."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage
from email.utils import parseaddr
from itertools import chain

from dcse_dist.corpus.document import WHOLE_FILE, Document, Rejected
from dcse_dist.corpus.encodings import decoder, encoding_of
from dcse_dist.corpus.limits import MAX_MESSAGE, UnreadableFile
from dcse_dist.corpus.prose.extract import Extract
from dcse_dist.corpus.prose.markup import html_text, parse_html
from dcse_dist.corpus.streams import Source, split_lines

_NEXT_MESSAGE = re.compile(r"From \S.{0,200}\d\d:\d\d(?::\d\d)? .{0,12}\d{4}")
# A line of another's words, or the line that announces them, which may be wrapped.
_QUOTED = re.compile(
    r"^ *>.*\n?|^On\b(?=.{0,200}\d)(?:.{0,200}[^.\n]\n)?.{0,200}\bwrote: *$"
    r"|^.{0,200}\b(?:wrote|writes): *$(?=\s*+>)",
    re.MULTILINE,
)
# After this come an earlier mail in full, or a signature.
_END = re.compile(
    r"^(?:-- ?$| *-{2,}+ ?(?:Original Message|Forwarded)|Begin forwarded message:|_{20,}+ *$|Sent from my \w+ *$"
    r"| *\*?From:.*\n+ *\*?(?:Sent|Date|To):)",
    re.MULTILINE | re.IGNORECASE,
)


def read_mail(source: Source, is_mailbox: bool) -> Iterator[Document | Rejected]:
    for location, content in _messages(source, is_mailbox):
        if content is None:
            yield Rejected(location, f"the mail is over the limit of {MAX_MESSAGE:,} bytes")
            continue
        try:
            yield _document(location, email.message_from_bytes(content, EmailMessage, policy=email.policy.default))
        except (UnreadableFile, ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
            yield Rejected(location, f"the mail cannot be read: {error}")  # `email` raises all these for bad headers


def _messages(source: Source, is_mailbox: bool) -> Iterator[tuple[str, bytes | None]]:
    """The standard `mailbox` needs a file on disk, and starts a message at any line that begins with "From "."""
    content, first, size = bytearray(), 1, 0
    lines = split_lines((block.decode("latin-1") for block in source.blocks()), MAX_MESSAGE)
    for number, line in chain(enumerate(lines, 1), [(0, "")]):
        if not number or (is_mailbox and line and _NEXT_MESSAGE.match(line)):
            if size:
                yield f"line {first}" if is_mailbox else WHOLE_FILE, bytes(content) if size <= MAX_MESSAGE else None
            content, first, size = bytearray(), number, 0
        elif (size := size + (MAX_MESSAGE if line is None else len(line)) + 1) <= MAX_MESSAGE and line is not None:
            own = line[1:] if is_mailbox and line.startswith(">From ") else line
            content += own.encode("latin-1").rstrip().replace(b"\r", b"\n") + b"\n"


def _document(location: str, message: EmailMessage) -> Document:
    body, text = message.get_body(("plain", "html")), ""
    if body and isinstance(payload := body.get_payload(decode=True), bytes):
        text = decoder(encoding_of(payload, body.get_content_charset())).decode(payload, final=True)
        if body.get_content_subtype() == "html":
            text = html_text(parse_html(text), unwanted=["blockquote"])
    own, *rest = _END.split(text.replace("\r\n", "\n"), maxsplit=1)
    own, quoted = _QUOTED.subn("\n", own)
    name, address = parseaddr(str(message["From"] or ""))
    document = Extract(own, str(message["Subject"] or ""), name or address, message["Date"], location).document()
    document.cleaned["quoted lines and signatures of mail removed"] = quoted + "".join(rest).count("\n") + len(rest)
    document.cleaned["attachments of mail removed"] = sum(part.is_attachment() for part in message.walk())
    return document
