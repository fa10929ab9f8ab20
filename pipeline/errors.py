"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input or settings. The message names the cause and the remedy; the command line exits with 2."""
