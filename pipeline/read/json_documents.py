"""JSON that is not a record a line: arrays, indented objects and account archives become JSON Lines."""

import codecs
import json
import re
from contextlib import suppress

import msgspec

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.settings import ReadSettings, too_large
from sentimill.pipeline.read.streams import Blocks, Stream

# A byte-order mark, comments, a code fence, and the assignment that starts an account archive's script.
_LEAD = r"(?:\ufeff|\s|//[^\n]*\n|```\w*)*+(?:(?:var\s+)?[\w.$]+\s*=\s*(?=\[))?"
_BETWEEN = re.compile(r"(?:[\s,;\ufeff]|//[^\n]*\n|```\w*)*+")


def is_json(head: bytes, named_so: bool) -> bool:
    text = head[:4096].decode(errors="replace")
    return named_so or bool(re.match(_LEAD + r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:', text))


def is_lines(head: bytes) -> bool:
    start = re.sub(f"^{_LEAD}", "", head[:4096].decode(errors="replace"))
    if start.startswith("[") or re.match(r"\{\s*\n", start):
        return False
    # Objects that start on the line of their brace may still go on for several.
    return not start.startswith("{") or bool(re.search(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*\{.*\}\s*$", head))


def as_lines(name: str, blocks: Blocks, settings: ReadSettings) -> Blocks:
    """Each item of an outer array, or each outer object, on a line. Raises EOFError if the end is missing."""
    stream, utf8, scanner = (
        Stream(blocks),
        codecs.getincrementaldecoder("utf-8")("surrogateescape"),
        json.JSONDecoder(strict=False),
    )
    text, line, depth, ended, started = "", 1, 0, False, False
    while not ended:
        more = [next(stream.blocks, b"")]
        while more[-1] and sum(map(len, more)) < len(text):  # doubling keeps the search through a long record linear
            more.append(next(stream.blocks, b""))
        text, ended = text + utf8.decode(b"".join(more)), not more[-1]
        at = 0 if started else re.match(_LEAD, text).end()  # type: ignore[union-attr]
        records: list[bytes | msgspec.Raw] = []
        started, hopeful = True, True
        while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            if text[at] == ("]" if depth else "["):
                depth, at = 1 - depth, at + 1
                continue
            if hopeful:
                hopeful, (records, at) = False, _many_items(text, at)
                continue
            try:
                _, end = scanner.raw_decode(text, at)
            except ValueError as error:
                where = getattr(error, "pos", at)
                if "Unterminated" in str(error) or not re.search(r"[\s,}\]]", text[where : where + 100].rstrip()):
                    break  # only the end is missing
                line += text.count("\n", 0, where)
                cause = getattr(error, "msg", "a number is too long")
                raise InputError(f"{name}, line {line}: not valid JSON ({cause}). Mend it there.") from None
            records.append(text[at:end].replace("\n", " ").encode(errors="surrogateescape"))
            at = end
        yield b"\n".join([*records, b""])
        text, line = text[at:], line + text.count("\n", 0, at)
        if len(text) > settings.max_record_bytes:
            raise too_large(name, settings)
    if text or depth or stream.cut_off:
        raise EOFError


def _many_items(text: str, start: int) -> tuple[list[bytes | msgspec.Raw], int]:
    """A short cut: the items up to the last one that opens as the first does, if they are valid JSON, and their end."""
    opening, end = text[start : text.find(":", start) + 1], len(text)
    for _ in range(5 if opening.startswith("{") else 0):  # an object inside an item may open so too
        if (end := text.rfind(opening, start + 1, end)) < 0:
            break
        with suppress(ValueError):
            items = text[start:end].rstrip().removesuffix(",").replace("\n", " ")
            return [*msgspec.json.decode(f"[{items}]", type=list[msgspec.Raw])], end
    return [], start
