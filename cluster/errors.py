"""The error for a cluster that cannot be used as asked."""


class ClusterError(ValueError):
    """The message names the cause and the remedy; the command line exits with 2."""
