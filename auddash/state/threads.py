"""All tabs' callbacks run on the server's one thread, and slow work runs aside.

Tabs share a workbench or a classroom without locks. Bokeh hands each callback to its loop's default
executor, where several would run at once, so that executor is made to run them in place.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

_aside = ThreadPoolExecutor(thread_name_prefix="aside")


class _InPlace(ThreadPoolExecutor):
    def submit[Result](
        self, function: Callable[..., Result], /, *arguments: Any, **keywords: Any
    ) -> Future[Result]:
        future: Future[Result] = Future()
        try:
            future.set_result(function(*arguments, **keywords))
        except Exception as error:
            future.set_exception(error)
        return future


def keep_to_one(loop: asyncio.AbstractEventLoop) -> None:
    """Have a server's loop run every callback itself. `asyncio.to_thread` then blocks it."""
    loop.set_default_executor(_InPlace())


async def aside[Result](work: Callable[[], Result]) -> Result:
    """Return what `work` does, while the server goes on."""
    return await asyncio.wrap_future(_aside.submit(work))
