"""How inputs are read. The defaults need no help except where no guess is safe."""

from typing import Annotated, Literal

from msgspec import Meta

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.section import Section

MIB = 2**20


class ReadSettings(Section, frozen=True):
    text_column: Annotated[
        str | None, Meta(description="The column or dotted JSON field with the text; found by name if unset.")
    ] = None
    id_column: Annotated[
        str | None, Meta(description="The column with the id; found by name if unset. `none` numbers the rows.")
    ] = None
    time_column: Annotated[
        str | None, Meta(description="The column with the time; found by name if unset. `none` reads no times.")
    ] = None
    encoding: Annotated[
        str | None,
        Meta(description="The encoding of text files; detected if unset. `mixed` is UTF-8 with Windows-1252 parts."),
    ] = None
    date_order: Annotated[
        Literal["day-first", "month-first"] | None,
        Meta(description="How to read 03/02/2022; if unset, each file must settle it with a day above 12."),
    ] = None
    strict: Annotated[bool, Meta(description="Stop at the first unreadable record.")] = False
    max_unreadable: Annotated[
        float, Meta(ge=0, le=1, description="Stop above this share of unreadable records, if there are more than 3.")
    ] = 0.05
    split_bytes: Annotated[int, Meta(ge=1, description="About how many bytes of posts one task reads.")] = 32 * MIB
    max_record_bytes: Annotated[int, Meta(ge=MIB, description="The largest row or JSON record.")] = 64 * MIB
    max_expansion: Annotated[
        int, Meta(ge=1, description="How many times its size a compressed file may unpack to, beyond 256 MiB.")
    ] = 250
    max_months: Annotated[int, Meta(ge=1, description="The most distinct months in the input.")] = 1200


def too_large(file: str, settings: ReadSettings) -> InputError:
    return InputError(
        f"{file} has a record that is larger than the limit of {settings.max_record_bytes // MIB} MiB, or a quote that "
        "is never closed. Write one post a line, or raise the setting read.max_record_bytes."
    )
