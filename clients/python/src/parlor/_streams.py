"""Reading any stream, so that one which falls silent does not hang its reader."""

import threading
from collections.abc import Generator
from typing import Protocol, TypeVar

# Three heartbeats, at the server's default of one in 15 seconds.
_LONGEST_SILENCE = 45.0

Message_co = TypeVar("Message_co", covariant=True)


class Stream(Protocol[Message_co]):
    """What a streaming method of the stubs returns."""

    def __next__(self) -> Message_co: ...

    def cancel(self) -> bool:
        """Ends it."""
        ...


def until_silent(stream: Stream[Message_co]) -> Generator[Message_co, None, None]:
    """Yields the stream's messages, and cancels it if it falls silent or is no longer read."""
    try:
        while True:
            watchdog = threading.Timer(_LONGEST_SILENCE, stream.cancel)
            watchdog.daemon = True
            watchdog.start()
            try:
                message = next(stream, None)
            finally:
                watchdog.cancel()
            if message is None:
                return
            yield message
    finally:
        stream.cancel()
