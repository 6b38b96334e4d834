"""One file from a server to the disk. A transfer that breaks off goes on where it stopped."""

import hashlib
from collections.abc import Callable
from datetime import date
from email.utils import parsedate_to_datetime
from pathlib import Path
from shutil import move
from time import sleep

import httpx
import tenacity
from filelock import FileLock

from sayan.errors import TerminologyError
from sayan.terminology import network
from sayan.terminology.cache import cache_folder

Transferred = Callable[[int, int | None], None]
"""Takes the bytes so far, and their total if it is known."""

ATTEMPTS = 5
"""How many in a row may fail without getting further."""
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60

_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class _PassingError(TerminologyError):
    """A failure that may not recur."""

    def __init__(self, message: str, retry_after: int = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def without_secrets(url: httpx.URL) -> str:
    """A password or a signature in the address stays out of messages."""
    return str(url.copy_with(userinfo=b"", query=None))


def transfer(url: httpx.URL, file: Path, transferred: Transferred) -> date | None:
    """Writes `file` once all of it has come, and returns the day on which the server changed it."""
    folder = cache_folder() / "unfinished"
    folder.mkdir(parents=True, exist_ok=True)
    part = folder / hashlib.sha256(without_secrets(url).encode()).hexdigest()
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=_seconds_to_wait,
        sleep=sleep,
        reraise=True,
    )
    with FileLock(part.with_suffix(".lock")), network.open_client() as client:
        unfinished = _Unfinished(url, part, transferred)
        try:
            while not retrying(unfinished.advance, client):
                pass
            move(part, file)
        except httpx.TransportError as error:
            raise network.unreachable(error) from None
        except httpx.TooManyRedirects:
            raise TerminologyError(
                f"{without_secrets(url)} redirects without end. Check the address, and whether "
                "it needs a sign-in."
            ) from None
        finally:
            if not unfinished.resumable_bytes():
                unfinished.discard()
    return unfinished.last_modified


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.TransportError):
        return not network.is_lasting(error)
    return isinstance(error, _PassingError)


def _seconds_to_wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, _PassingError) else 0
    backed_off = tenacity.wait_exponential(multiplier=FIRST_WAIT_SECONDS)(state)
    return min(max(asked, backed_off), LONGEST_WAIT_SECONDS)


class _Unfinished:
    """The start of a file, and beside it the server's name for that edition of the file."""

    def __init__(self, url: httpx.URL, part: Path, transferred: Transferred) -> None:
        self._url = url
        self._label = without_secrets(url)
        self._part = part
        self._edition = part.with_suffix(".edition")
        self._transferred = transferred
        self._furthest = self.resumable_bytes()
        self.last_modified: date | None = None

    def resumable_bytes(self) -> int:
        return self._part.stat().st_size if self._part.exists() and self._edition.exists() else 0

    def discard(self) -> None:
        self._edition.unlink(missing_ok=True)
        self._part.unlink(missing_ok=True)

    def advance(self, client: httpx.Client) -> bool:
        """Whether the file is whole. Raises if this attempt got no further than earlier ones."""
        start = self.resumable_bytes()
        headers = {b"Accept-Encoding": b"identity"}
        if start:
            headers |= {b"Range": b"bytes=%d-" % start, b"If-Range": self._edition.read_bytes()}
        with client.stream("GET", self._url, headers=headers) as response:
            if response.status_code == httpx.codes.OK:
                self._start_again(response)
                start = 0
            elif not start or response.status_code not in (206, 416):
                raise _refusal(response, self._label)
            elif not self._is_continued_by(response, start):
                self.discard()
                raise _PassingError(f"{self._label} changed during the download. Try again.")
            self.last_modified = _last_modified(response)
            cause = self._append(response, _total_bytes(response))
        if cause is None:
            return True
        if (kept := self.resumable_bytes()) > self._furthest:
            self._furthest = kept
            return False
        advice = "Run the command again to resume it." if kept else "Try again."
        raise _PassingError(f"The download of {self._label} broke off ({cause}). {advice}")

    def _start_again(self, response: httpx.Response) -> None:
        self.discard()
        if edition := _edition(response):
            self._edition.write_bytes(edition)

    def _is_continued_by(self, response: httpx.Response, start: int) -> bool:
        # Some servers send a range whatever If-Range says.
        is_same = _edition(response) in (b"", self._edition.read_bytes())
        return is_same and response.headers.get("Content-Range", "").startswith(f"bytes {start}-")

    def _append(self, response: httpx.Response, total: int | None) -> str | None:
        """Why the file is still not whole, if it is not."""
        with self._part.open("ab") as stream:
            try:
                # Raw, since the assets are marked as gzip whether or not they still are.
                for chunk in response.iter_raw():
                    stream.write(chunk)
                    self._transferred(stream.tell(), total)
            except httpx.TransportError as error:
                return type(error).__name__
            return "the server sent only a part" if total and stream.tell() < total else None


def _edition(response: httpx.Response) -> bytes:
    """What If-Range takes. It may not be a weak tag, nor a date where there is a tag."""
    value = response.headers.get("ETag") or response.headers.get("Last-Modified", "")
    return b"" if value.startswith("W/") else str(value).encode(response.headers.encoding)


def _total_bytes(response: httpx.Response) -> int | None:
    total = response.headers.get("Content-Length", "")
    if response.status_code == httpx.codes.PARTIAL_CONTENT:
        total = response.headers["Content-Range"].rpartition("/")[2]
    return int(total) if total.isdecimal() else None


def _refusal(response: httpx.Response, label: str) -> TerminologyError:
    status = response.status_code
    if status == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
        return network.refused_by_proxy(response.url, f"{status} {response.reason_phrase}")
    answer = f"{label} answered with status {status}."
    if status in _PASSING_STATUSES:
        seconds = response.headers.get("Retry-After", "")
        return _PassingError(
            f"{answer} Try again later.", int(seconds) if seconds.isdecimal() else 0
        )
    return TerminologyError(f"{answer} Check the address, its version and your access to it.")


def _last_modified(response: httpx.Response) -> date | None:
    try:
        return parsedate_to_datetime(response.headers.get("Last-Modified", "")).date()
    except ValueError:
        return None
