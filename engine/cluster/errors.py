"""The error after which a chain is put back to its last whole iteration."""

from engine.errors import InputError


class ClusterError(InputError):
    """The cluster cannot do the work. Threads, or a mended cluster, can take it up."""
