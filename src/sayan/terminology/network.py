"""The way to a server: proxies and certificates, and what to tell the user when they fail."""

import os
import ssl
from urllib.request import getproxies, proxy_bypass

import httpx
import truststore

from sayan.errors import ConfigError, TerminologyError

SECONDS_OF_SILENCE = 60

_OFFLINE = "Or copy the assets to a folder, and name it with --from."


class UnreachableError(TerminologyError):
    """The server cannot be reached, so no other set is worth trying."""


def open_client() -> httpx.Client:
    trusted = _trusted_authorities()
    try:
        return httpx.Client(verify=trusted, follow_redirects=True, timeout=SECONDS_OF_SILENCE)
    except (httpx.InvalidURL, ValueError, ImportError):
        # The library's message may quote the proxy's password.
        raise ConfigError(
            "HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY cannot be used as it is set. Write a "
            "proxy as http://host:port or http://user:password@host:port, with the password's "
            "special characters percent-encoded. A SOCKS proxy needs `pip install socksio`."
        ) from None


def _trusted_authorities() -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # The stores of macOS and Windows do not read this variable.
    if file := os.environ.get("SSL_CERT_FILE"):
        try:
            context.load_verify_locations(file)
        except OSError:
            raise ConfigError(
                f"SSL_CERT_FILE names {file}, which is not a readable file of PEM certificates. "
                "Correct it, or unset it to use the system's trust store."
            ) from None
    return context


def is_lasting(error: httpx.TransportError) -> bool:
    """Whether trying again would meet the same refusal."""
    if isinstance(error, httpx.ProxyError):
        # Its text starts with the proxy's status.
        return not str(error).startswith("5")
    return isinstance(error, httpx.UnsupportedProtocol) or _certificate_fault(error) is not None


def unreachable(error: httpx.TransportError) -> UnreachableError:
    url = error.request.url
    if fault := _certificate_fault(error):
        return UnreachableError(
            f"The certificate of {url.host} is not trusted: {fault.verify_message}. If your "
            "network inspects HTTPS, or the mirror has its own authority, add that authority to "
            f"the system's trust store or name its PEM file in SSL_CERT_FILE. {_OFFLINE}"
        )
    if isinstance(error, httpx.ProxyError):
        return refused_by_proxy(url, str(error))
    cause = str(error).rstrip(".") or type(error).__name__
    if proxy := _proxy_for(url):
        return UnreachableError(
            f"Cannot reach {url.host} through the proxy {proxy}: {cause}. Check "
            f"{url.scheme.upper()}_PROXY, or add the host to NO_PROXY. {_OFFLINE}"
        )
    return UnreachableError(
        f"Cannot reach {url.host}: {cause}. Check the address and the network, and set "
        f"{url.scheme.upper()}_PROXY if you need a proxy. {_OFFLINE}"
    )


def refused_by_proxy(url: httpx.URL, answer: str) -> UnreachableError:
    advice = f"Ask its administrator to allow {url.host}, or add the host to NO_PROXY."
    if answer.startswith(str(httpx.codes.PROXY_AUTHENTICATION_REQUIRED)):
        advice = (
            f"Give it a valid user and password in {url.scheme.upper()}_PROXY, as "
            "http://user:password@host:port."
        )
    proxy = f"The proxy {_proxy_for(url) or ''}".rstrip()
    return UnreachableError(f"{proxy} refused to reach {url.host}: {answer}. {advice} {_OFFLINE}")


def _proxy_for(url: httpx.URL) -> str | None:
    """The proxy's address, without a user or a password."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc.decode()):
        return None
    return proxy.rpartition("@")[2].rpartition("://")[2].rstrip("/")


def _certificate_fault(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error
