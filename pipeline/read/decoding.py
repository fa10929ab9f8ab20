"""Bytes to UTF-8. chardet names the encoding, and what does not fit it is refused, never guessed at again."""

import codecs
import re
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.streams import Blocks

MIXED = "mixed"
# What Excel and its kin save. Among all that it knows, chardet finds odd ones in a short text.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "mac-roman"),
    *("cp874", "cp932", "cp949", "gb18030", "big5", "euc-jp", "koi8-r", *(f"cp{page}" for page in range(1250, 1258))),
)
_SURE = 0.15  # below this chardet often takes one Latin code page for another
_REMEDY = "Name it with --encoding, such as utf-8, cp1252 or mixed (UTF-8 with Windows-1252 parts)."


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(MIXED, _as_cp1252)


def check_encoding(name: str | None) -> None:
    try:
        b"    ".decode(name if name and name != MIXED else "utf-8", "replace")
    except (LookupError, UnicodeError):
        raise InputError(f"Unknown encoding {name!r}. {_REMEDY}") from None


@dataclass
class Decoder:
    file: str
    encoding: str | None  # given, or None until some byte calls for one
    changed: bool = False  # whether the blocks differ from the file's bytes
    guessed: bool = False

    def decode(self, blocks: Blocks) -> Blocks:
        decoder, before = None, b""
        for block in blocks:
            if not self.encoding and (_has_foreign_bytes(block) or (not before and b"\0" in block[:1024])):
                # A character may lie across the end of the block.
                block += next(blocks, b"") if len(block) > 1024 and _NOT_ASCII.search(block, len(block) - 64) else b""
                self.encoding = self._detect(before[-200:] + block if before else block)
            before = block
            if self.encoding in (None, "utf-8", "utf-8-sig"):
                yield block
                continue
            if self.guessed and _has_utf8_line(block):
                raise InputError(f"{self.file} mixes UTF-8 with another encoding. {_REMEDY}")
            name, errors = ("utf-8", MIXED) if self.encoding == MIXED else (self.encoding, "strict")
            decoder = decoder or codecs.getincrementaldecoder(name)(errors)
            try:
                text = decoder.decode(block).encode()
            except UnicodeError:
                raise InputError(f"{self.file} is not all in the encoding {self.encoding}. {_REMEDY}") from None
            self.changed |= text != block
            yield text

    def _detect(self, block: bytes) -> str:
        if b"\0" not in block[:1024] and is_utf8(block):
            return "utf-8"
        import chardet

        lines = (line for line in block.split(b"\n") if not line.isascii())
        evidence = block[:8192] if b"\0" in block[:1024] else b"\n".join(islice(lines, 300))
        found = chardet.detect(evidence, include_encodings=_CANDIDATES, prefer_superset=True)
        if not found["encoding"]:
            raise InputError(f"{self.file} is not text, Parquet, xlsx or a known archive. Save it as CSV.")
        name = codecs.lookup(found["encoding"]).name
        self.guessed = not name.startswith("utf")
        if self.guessed and _is_western(evidence, name):
            return "cp1252"
        if self.guessed and found["confidence"] < _SURE:
            raise InputError(f"{self.file} is not UTF-8, and its encoding is in doubt ({name}?). {_REMEDY}")
        return name


_NOT_ASCII = re.compile(rb"[\x80-\xff]")


def _is_western(evidence: bytes, name: str) -> bool:
    """Read as Windows-1252, a Mac's punctuation becomes capitals (donÕt) and Turkish letters Icelandic ones."""
    text = evidence.decode("cp1252", "replace")
    odd = [letter.isupper() or letter in "ýþð" for letter in text if not letter.isascii()]
    return text == evidence.decode(name, "replace") and 2 * sum(odd) <= len(odd)


def _has_foreign_bytes(block: bytes) -> bool:
    """The first bytes of an emoji, at the end of a cut-off file, say nothing."""
    cut = re.search(rb"(?:\xe2\x80|\xf0\x9f?[\x80-\xbf]?)\Z", block[-3:])
    return not (block[: -len(cut[0])] if cut else block).isascii()


def _has_utf8_line(block: bytes) -> bool:
    return any(not line.isascii() and is_utf8(line) for line in block.split(b"\n")[:-1] or [block])


def is_utf8(data: bytes) -> bool:
    try:
        pa.array([data], pa.large_binary(), from_pandas=False).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


def checked(data: bytes, file: str, line: int) -> bytes:
    """Valid UTF-8. A character that the end of the file cuts in two becomes U+FFFD."""
    if data.isascii() or is_utf8(data):
        return data
    try:
        return (codecs.getincrementaldecoder("utf-8")().decode(data) + "\ufffd").encode()
    except UnicodeDecodeError as error:
        line += data.count(b"\n", 0, error.start)
        raise InputError(
            f"{file}, line {line}: not valid UTF-8, so the encoding differs or varies. {_REMEDY}"
        ) from None
