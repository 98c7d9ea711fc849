"""Keeps a Ray that triax starts from contacting anything off this machine.

This is the only use of Ray's private names, and so `pyproject.toml` allows only the Ray that it has
been checked with. Before raising that bound, run `tests/models/cluster/test_loopback.py`.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ray._private import node, ray_constants

from triax.models.environment import environment

_SWITCHES = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_REPLACED = (
    # Ray reads the second switch as it is imported, which the calling program may have done.
    (ray_constants, "ENABLE_RAY_CLUSTER", False),
    # Even with the dashboard and the statistics off, this process asks the clouds' metadata
    # addresses where it runs. Ray has no switch for that, and triax needs none of its work.
    (node.Node, "start_api_server", lambda *_, **__: None),
)


@contextmanager
def keeping_to_loopback() -> Iterator[None]:
    """For Ray nodes that are started inside it. If Ray lacks one of the names, this raises."""
    with ExitStack() as undo:
        for owner, name, value in _REPLACED:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        undo.enter_context(environment(_SWITCHES))
        yield
