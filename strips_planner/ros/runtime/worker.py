"""A node's second thread, for geometry that would hold its callbacks up."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from strips_planner.ros.managed import Managed


class Worker:
    """It calls one function at a time. After each, the node's own thread calls `on_done`."""

    def __init__(self, node: Managed, on_done: Callable[[], None]) -> None:
        self._pool = ThreadPoolExecutor(1)
        self._done = node.create_guard_condition(on_done)
        node.resources.callback(node.destroy_guard_condition, self._done)
        node.resources.callback(self._pool.shutdown, cancel_futures=True)

    def submit(self, function: Callable[[], Any]) -> Future[Any]:
        future = self._pool.submit(function)
        future.add_done_callback(lambda _: self._done.trigger())
        return future
