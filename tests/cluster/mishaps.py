"""Steps for workers to import."""

import os

from engine.errors import InputError

_shards = []


def dying(fuse, step, *arguments):
    """Run a step. The first worker to begin a second shard burns the fuse, and is gone at once."""
    if _shards and fuse.exists():
        try:
            fuse.rename(fuse.with_name("burnt"))
            os._exit(9)
        except FileNotFoundError:
            pass
    _shards.append(None)
    return step(*arguments)


def process(job):
    return job, os.getpid()


def refusing(job):
    raise InputError(f"job {job} is unfit")
