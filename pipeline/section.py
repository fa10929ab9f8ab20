"""The base of every group of settings."""

import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Describe each field with `Annotated[type, Meta(description=...)]`: the settings page is built from that."""
