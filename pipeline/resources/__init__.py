"""The shipped word tables, each with its licence."""
