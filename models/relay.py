"""Reading a network stream without ever blocking on it."""

import asyncio
import queue
import threading
from collections.abc import AsyncIterator, Generator
from contextlib import suppress
from typing import TypeVar

TICK_SECONDS = 0.1

Item = TypeVar("Item")


def relay(stream: AsyncIterator[Item]) -> Generator[Item | None]:
    """The stream's items, and None at each tick without one.

    Closing the generator cancels the read and so drops the connection, which is what makes a server
    stop working on the request. A blocking read in a thread could not be ended that way.
    """
    arrived: queue.SimpleQueue[Item | Exception] = queue.SimpleQueue()

    async def read() -> None:
        try:
            async for item in stream:
                arrived.put(item)
            arrived.put(StopIteration())
        except Exception as error:
            arrived.put(error)

    loop = asyncio.new_event_loop()
    # The libraries' nested generators complain when they are closed half-way, which is no news to anyone.
    loop.set_exception_handler(lambda _loop, _context: None)
    reading = loop.create_task(read())

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([reading]))

    try:
        threading.Thread(target=run, name="model-stream", daemon=True).start()
        while True:
            try:
                item = arrived.get(timeout=TICK_SECONDS)
            except queue.Empty:
                item = None
            if isinstance(item, StopIteration):
                return
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        with suppress(RuntimeError):  # The loop has closed, so there is nothing left to cancel.
            loop.call_soon_threadsafe(reading.cancel)
