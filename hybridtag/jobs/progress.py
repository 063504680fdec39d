"""Progress and messages on standard error."""

import sys
import time
from typing import Any


class Progress:
    """A bar with tokens a second and time left, shown on a terminal only."""

    def __init__(self, total_bytes: int, shown: bool) -> None:
        self._bar: Any = None
        self._tokens, self._started = 0, time.monotonic()
        if shown:
            from tqdm import tqdm

            layout = "{percentage:3.0f}%|{bar}| {desc}, {remaining} left" if total_bytes else "{desc}"
            self._bar = tqdm(total=total_bytes or None, bar_format=layout, delay=0.5, smoothing=0.05, miniters=0)

    def advance(self, tokens: int, bytes_read: int) -> None:
        """Count tokens done, and the input that had been read when they were."""
        if self._bar is None:
            return
        if not self._tokens:  # what a resumed run passed over says nothing of its speed
            self._bar.n = self._bar.last_print_n = bytes_read
        self._tokens += tokens
        rate = self._tokens / max(time.monotonic() - self._started, 1e-3)
        self._bar.set_description_str(f"{self._tokens:,} tokens, {rate:,.0f} tokens/s", refresh=False)
        self._bar.update(bytes_read - self._bar.n)

    def say(self, message: str) -> None:
        if self._bar is None:
            print(message, file=sys.stderr)
        else:
            self._bar.write(message, file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
