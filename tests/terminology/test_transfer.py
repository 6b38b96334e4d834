"""Downloads over a bad connection, through a proxy and over TLS, all on the loopback interface."""

import gzip
import os
import socket
import ssl

import pytest
import trustme

from sayan.errors import ConfigError, TerminologyError
from sayan.terminology.cache import cache_folder
from sayan.terminology.download import Status
from tests.terminology.downloading import ONE_VACCINE, cached, download, serving

pytestmark = pytest.mark.usefixtures("own_cache")

FIRST = gzip.compress(ONE_VACCINE.encode())
SECOND = gzip.compress(ONE_VACCINE.replace("First", "Second").encode())
TAG = {"ETag": '"1"'}


def answers(server, *replies):
    """Gives each reply in turn, and the last from then on. Returns the ranges asked for."""
    asked = []

    def answer(path, headers):
        asked.append(headers["Range"])
        return replies[min(len(asked), len(replies)) - 1]

    server.answer = answer
    return asked


def cut_at(end, headers=TAG):
    return 200, FIRST[:end], headers | {"Content-Length": len(FIRST)}


def rest(body, start, headers=TAG):
    whole = len(body)
    return 206, body[start:], headers | {"Content-Range": f"bytes {start}-{whole - 1}/{whole}"}


def test_a_busy_server_is_tried_again_after_growing_waits(server, waits):
    busy = 503, b"", {}
    answers(server, busy, busy, (429, b"", {"Retry-After": 30}), busy, (200, FIRST, {}))
    assert download(server.url).status is Status.DOWNLOADED
    assert waits == [1, 2, 30, 8]


@pytest.mark.parametrize(("status", "attempts"), [(500, 5), (404, 1), (403, 1)])
def test_attempts_are_limited(server, status, attempts):
    asked = answers(server, (status, b"", {}))
    assert f"status {status}" in download(server.url).note
    assert len(asked) == attempts


@pytest.mark.parametrize("edition", [TAG, {"Last-Modified": "Tue, 03 Mar 2026 10:00:00 GMT"}])
def test_a_transfer_goes_on_for_as_long_as_it_gets_further(server, edition):
    starts = []

    def ten_bytes(path, headers):
        starts.append(start := int((headers["Range"] or "bytes=0-")[len("bytes=") : -1]))
        if headers["If-Range"] not in edition.values():
            return cut_at(10, edition)
        status, body, sent = rest(FIRST, start, edition)
        return status, body[:10], sent | {"Content-Length": len(body)}

    server.answer = ten_bytes
    download(server.url)
    assert starts == list(range(0, len(FIRST), 10))
    assert cached() == {"03": ("First",)}
    assert {file.suffix for file in (cache_folder() / "unfinished").iterdir()} <= {".lock"}


def test_the_next_command_resumes(server):
    answers(server, cut_at(20), (503, b"", {}))
    assert download(server.url).status is Status.FAILED
    asked = answers(server, rest(FIRST, 20))
    download(server.url)
    assert (asked, cached()) == (["bytes=20-"], {"03": ("First",)})


WHOLE_SECOND = 200, SECOND, {"ETag": '"2"'}
NOT_A_CONTINUATION = {
    "the whole file": WHOLE_SECOND,
    "a range of another edition": rest(SECOND, 20, {"ETag": '"2"'}),
    "another range": rest(FIRST, 5),
    "no such range": (416, b"", {}),
}


@pytest.mark.parametrize("reply", NOT_A_CONTINUATION.values(), ids=NOT_A_CONTINUATION)
def test_two_editions_are_never_joined(server, reply):
    answers(server, cut_at(20), reply, WHOLE_SECOND)
    download(server.url)
    assert cached() == {"03": ("Second",)}


@pytest.mark.parametrize("headers", [{}, {"ETag": 'W/"1"'}])
def test_a_file_of_unknown_edition_starts_again(server, headers):
    asked = answers(server, cut_at(20, headers), (200, FIRST, headers))
    assert download(server.url).status is Status.DOWNLOADED
    assert asked == [None, None]


def test_a_server_that_always_breaks_off_at_one_place_is_given_up(server):
    asked = answers(server, cut_at(20))
    assert "broke off" in download(server.url).note
    assert len(asked) == 6


def test_an_unknown_authority_is_refused_until_it_is_trusted(tmp_path, monkeypatch, waits):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with serving(tls) as server:
        server.offer(ONE_VACCINE)
        with pytest.raises(TerminologyError, match=r"certificate of 127.* not trusted.*SSL_CERT"):
            download(server.url)
        assert waits == []
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        with pytest.raises(ConfigError, match="SSL_CERT_FILE names"):
            download(server.url)
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        assert download(server.url).status is Status.DOWNLOADED


@pytest.fixture
def closed_port():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{deaf.getsockname()[1]}"


@pytest.fixture
def refusal_through(monkeypatch, closed_port):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)

    def refusal(proxy, scheme="https"):
        monkeypatch.setenv(f"{scheme}_proxy", proxy)
        with pytest.raises((TerminologyError, ConfigError)) as raised:
            download(f"{scheme}://{closed_port}")
        assert "secret" not in str(raised.value)
        return str(raised.value)

    return refusal


@pytest.mark.parametrize(
    ("scheme", "status", "advice"),
    [
        ("https", 407, "user and password in HTTPS_PROXY"),
        ("http", 407, "user and password in HTTP_PROXY"),
        ("https", 403, "administrator to allow"),
    ],
)
def test_a_proxy_that_refuses(server, refusal_through, scheme, status, advice):
    asked = answers(server, (status, b"", {}))
    message = refusal_through(server.url.replace("//", "//me:secret@"), scheme)
    assert f"The proxy 127.0.0.1:{server.server_port} refused" in message
    assert advice in message
    assert len(asked) == 1


def test_a_proxy_that_does_not_answer(refusal_through, closed_port):
    assert f"through the proxy {closed_port}" in refusal_through(f"http://me:secret@{closed_port}")


@pytest.mark.parametrize("start", ["http://me:secret/1@", "ftp://me:secret@"])
def test_a_proxy_that_is_written_wrongly(refusal_through, closed_port, start):
    assert "Write a proxy as" in refusal_through(start + closed_port)
