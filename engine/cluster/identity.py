"""What must be the same on a worker as here, for both to run the same code."""

import hashlib
import sys
from importlib.metadata import version
from pathlib import Path


def _engine_digest() -> str:
    """Two checkouts can have one version number. Line ends differ between systems."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    sources = (file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    return hashlib.sha256(b"\0".join(sources)).hexdigest()[:8]


IDENTITY = {
    "auddash code": _engine_digest(),
    "Python": "{}.{}".format(*sys.version_info),
    **{library: version(library) for library in ("numba", "numpy", "scipy", "soundfile", "soxr")},
}
