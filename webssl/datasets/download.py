"""Files from servers that are busy at times: asked for again after a pause, and checked before they are kept."""

import gzip
import json
import sys
import threading
import zlib
from itertools import count

import requests
import urllib3

TIMEOUT_SECONDS = 30
BUSY = (408, 429, 500, 502, 503, 504)
TRIES_WHEN_BUSY = 8  # with pauses that double from a second, two minutes in all
TRIES_WHEN_UNREACHABLE = 3  # most often the machine is offline
LONGEST_PAUSE_SECONDS = 300
GZIP_MAGIC = b"\x1f\x8b"


class DownloadError(Exception):
    """A file did not come, or what came is not the file. The message says why."""


class Downloader:
    """Shares its connections among threads. `stop` ends their pauses, so that Ctrl-C does not wait for them."""

    def __init__(self) -> None:
        self._session = requests.Session()
        self._session.headers["Accept-Encoding"] = "gzip"
        self._stopped = threading.Event()

    def get(self, url: str) -> bytes:
        for tries in count(1):
            pause = 2.0 ** (tries - 1)
            try:
                # Read by hand, because requests would unpack a .gz file that is served with a Content-Encoding.
                with self._session.get(url, timeout=TIMEOUT_SECONDS, stream=True) as response:
                    if response.ok:
                        body = response.raw.read(decode_content=False)
                        return _content(url, body, response.headers.get("Content-Encoding", ""))
                fault = f"{response.status_code} {response.reason}"
                most_tries = TRIES_WHEN_BUSY if response.status_code in BUSY else 1
                pause = max(pause, _retry_after(response))
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                fault, most_tries = f"no whole answer: {type(error).__name__}", TRIES_WHEN_UNREACHABLE
            if pause > LONGEST_PAUSE_SECONDS:
                raise DownloadError(f"{url}: {fault}, and asks for a pause of {pause / 60:.0f} minutes")
            if tries >= most_tries or not self.pause(pause, f"{url}: {fault}"):
                break
        raise DownloadError(f"{url}: {fault}")

    def pause(self, seconds: float, reason: str) -> bool:
        """Wait, and say whether to go on."""
        print(f"{ascii(reason)[1:-1]}. Trying again in {seconds:.0f} s", file=sys.stderr)
        return not self._stopped.wait(seconds)

    def stop(self) -> None:
        self._stopped.set()
        self._session.close()


def _retry_after(response: requests.Response) -> float:
    """The pause that a server asks for, in seconds or as a date."""
    try:
        return urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except urllib3.exceptions.InvalidHeader:
        return 0


def _content(url: str, body: bytes, coding: str) -> bytes:
    """The file itself. A login page or a cut-off file must not be kept in its place."""
    try:
        if coding.lower() in ("gzip", "x-gzip"):
            # Apache calls a .gz file's own compression its coding. Other servers compress the file once more.
            unpacked = gzip.decompress(body)
            body = body if url.endswith(".gz") and not unpacked.startswith(GZIP_MAGIC) else unpacked
        if url.endswith(".json"):
            json.loads(body)
        if url.endswith(".gz"):
            gzip.decompress(body or b"empty")
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise DownloadError(f"{url}: what came is not the file") from error
    return body
