"""A mirror on the loopback interface, and downloads from it."""

import gzip
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from sayan.terminology import Origin, Release, find_terminology, mirrors
from sayan.terminology.assets import asset_path
from sayan.terminology.download import download_set
from tests.terminology.reading import rows_by_code

CVX = "cvx,short_description,long_description,status,last_updated,deprecated\n"
ONE_VACCINE = CVX + "03,a,First,Active,2024-05-01,0\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body, headers = self.server.answer(self.path, self.headers)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_CONNECT(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


class Server(HTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.files, self.requests = {}, []

    def offer(self, content, name="cvx", *, status=200, headers=None, version="1.0.0"):
        body = gzip.compress(content.encode()) if isinstance(content, str) else content
        self.files[f"/tuva-core/{version}/{asset_path(name)}"] = status, body, headers or {}

    def answer(self, path, headers):
        return self.files.get(path.split("?")[0], (404, b"", {}))


@contextmanager
def serving(tls=None):
    with Server(tls) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


def download(source, name="cvx", release=None):
    release = release or Release()
    return download_set(name, mirrors.open_mirror(source, release), release, lambda *_: None)


def cached(name="cvx"):
    found = find_terminology(None)[name]
    assert found.origin is Origin.CACHE
    return rows_by_code(found)
