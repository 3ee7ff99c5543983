"""The model's tasks. Each has a thread for its stack, but only one runs at a time, in the order they became ready."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from threading import Lock, Thread


class Cancelled(BaseException):
    """Unwinds a task whose program has failed."""


class Signal:
    """Lets one waiting thread go on."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.lock.acquire()
        self.wait, self.give = self.lock.acquire, self.lock.release


class Executor:
    def __init__(self) -> None:
        self.ready: deque[Signal] = deque()
        self.unfinished: list[Signal] = []
        self.current = self.turn_ended = Signal()
        self.failure: Exception | None = None
        self.is_over = False

    def spawn(self, action: Callable[[], None]) -> None:
        task = Signal()

        def run() -> None:
            try:
                self.await_turn(task)
                action()
            except Exception as failure:
                self.failure = failure
            except Cancelled:
                pass
            self.unfinished.remove(task)
            self.turn_ended.give()

        self.unfinished.append(task)
        self.ready.append(task)
        Thread(target=run, daemon=True).start()

    def await_turn(self, task: Signal) -> None:
        task.wait()
        if self.is_over:
            raise Cancelled

    def wait_in(self, queue: deque[Signal]) -> None:
        task = self.current
        queue.append(task)
        self.turn_ended.give()
        self.await_turn(task)

    def give_turn(self, task: Signal) -> None:
        self.current = task
        task.give()
        self.turn_ended.wait()

    def run(self) -> bool:
        """Raises what any task raises. Tells whether all ended."""
        while self.ready and not self.failure:
            self.give_turn(self.ready.popleft())
        self.is_over, have_ended = True, not self.unfinished
        while self.unfinished:
            self.give_turn(self.unfinished[0])
        if self.failure:
            raise self.failure
        return have_ended
