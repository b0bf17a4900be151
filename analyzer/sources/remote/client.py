"""HTTP with timeouts and a few retries, where every failure names its cause."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import orjson
import requests
import urllib3

from analyzer import limits, units
from analyzer.errors import UnreadableInputError
from analyzer.frozen import frozen
from analyzer.patterns import regex
from analyzer.secrets import mask_text
from analyzer.sources.cluster import Cluster
from analyzer.sources.remote import kerberos
from analyzer.sources.urls import shown_url

T = TypeVar("T")
Document = dict[str, Any]

PAUSES_S = (0.5, 2.0)  # before the second try and the third
TIMEOUTS_PER_REPLY = 10  # a reply that trickles in is given up after this many timeouts' worth of time
_BUSY = (429, 502, 503, 504)
_MEANINGS = {
    401: " and wants a login: give --hadoop-user, or USER:PASSWORD@ in the URL",
    403: ": this user may not see it; name another with --hadoop-user",
    404: ": not found",
}
_CHUNK_BYTES = 2**16
_LOGIN = regex(rb"""type=["']?password|log ?in\b|sign ?(?:in|on)\b|knoxsso|saml""", re.IGNORECASE)

_PROXIED = regex(r"/proxy/(?:redirect/)?(application_\d+_\d+)")

_of_thread = threading.local()


class NotFoundError(UnreadableInputError):
    """The server is there, and does not have what was asked for."""

    by_hadoop = False  # and not by a gateway that has no such route


class NotHadoopError(UnreadableInputError):
    """The answer is an ordinary web page."""


class UnavailableError(UnreadableInputError):
    """The server is down or on standby, so its partner may answer."""

    def __init__(self, message: str, unreached: bool = False) -> None:
        super().__init__(message)
        self.unreached = unreached


class _BusyError(UnreadableInputError):
    """The server may answer in a moment."""


@frozen
class Client:
    """A login in a URL is sent to that host alone, as basic authentication."""

    cluster: Cluster

    def json(self, url: str, root: str, **query: Any) -> Document:
        """A reply whose one key is `root`."""

        def read(reply: requests.Response) -> Document:
            deadline = time.monotonic() + TIMEOUTS_PER_REPLY * self.cluster.timeout_s
            return _document(b"".join(_chunks(reply, limits.DOCUMENT_BYTES, deadline)), root, reply)

        return self._get(url, query, read, "application/json")

    def save(self, url: str, path: Path, **query: Any) -> None:
        def write(reply: requests.Response) -> None:
            with path.open("wb") as file:
                file.writelines(_chunks(reply, limits.FILE_BYTES))
            if "html" in reply.headers.get("Content-Type", ""):
                with path.open("rb") as file:
                    if _LOGIN.search(file.read(_CHUNK_BYTES)):
                        raise _login_page(reply)

        self._get(url, query, write, "*/*")

    def redirect_of(self, url: str) -> str | None:
        target = self._get(url, {}, lambda reply: reply.headers.get("Location"), "*/*", follow=False)
        return urljoin(url, target) if target else None

    def _get(
        self, url: str, query: Document, read: Callable[[requests.Response], T], accept: str, follow: bool = True
    ) -> T:
        def once() -> T:
            with _session().get(
                url,
                params=query | {"user.name": self.cluster.user},
                headers={"Accept": accept},
                # A secure cluster's proxy shows a warning page to all but the job's owner (WebAppProxyServlet).
                cookies={f"checked_{application}": "true" for application in _PROXIED.findall(url)},
                timeout=self.cluster.timeout_s,
                verify=self.cluster.ca_bundle or True,
                allow_redirects=follow,
                stream=True,
            ) as reply:
                _check_status(reply)
                return read(reply)

        pauses = iter(PAUSES_S)
        while True:
            try:
                return once()
            except (_BusyError, requests.RequestException, urllib3.exceptions.HTTPError) as error:
                lasting = isinstance(error, requests.exceptions.SSLError | requests.TooManyRedirects | ValueError)
                if lasting or (pause_s := next(pauses, None)) is None:
                    unreached = not (lasting or isinstance(error, _BusyError | requests.exceptions.ProxyError))
                    raise UnavailableError(_cause(error, url, self.cluster.timeout_s), unreached) from None
                time.sleep(pause_s)


def listed(reply: Document, root: str, key: str) -> list[Document]:
    """Releases write an empty list as null, {} or "", and some write a list of one as its only item."""
    items = (reply[root] or {}).get(key) or []
    items = items if isinstance(items, list) else [items]
    if not all(isinstance(item, dict) and _is_identified(item, key) for item in items):
        raise UnreadableInputError(f'the server\'s "{root}" is not as Hadoop writes it')
    return items


def _is_identified(item: Document, kind: str) -> bool:
    """Further URLs are made from these IDs."""
    return (
        kind in ("jobAttempt", "FileStatus")
        or re.fullmatch(r"[a-z]+_\d+_\d{4,10}(?:_\w+)?", str(item.get("id"))) is not None
    )


def _session() -> requests.Session:
    """One a thread, so that connections and Hadoop's login cookie are reused."""
    if not hasattr(_of_thread, "session"):
        _of_thread.session = requests.Session()
        if kerberos.is_installed():
            _of_thread.session.hooks["response"].append(kerberos.negotiate)
    session: requests.Session = _of_thread.session
    return session


def _check_status(reply: requests.Response) -> None:
    if reply.ok:
        return
    code, host = reply.status_code, _host_of(reply.url)
    body = next(reply.iter_content(_CHUNK_BYTES), b"").decode(errors="replace")
    if "StandbyException" in body:
        raise UnavailableError(f"{host} is a standby NameNode: name the active one, or the nameservice")
    if "Request is a replay" in body:  # two threads logged in within one tick of the clock
        raise _BusyError(f"{host} took the Kerberos login for a replay")
    if cause := kerberos.why_refused(reply, body):
        raise UnreadableInputError(f"{host} wants a Kerberos login: {cause}")
    # A job's access list throws this, and GenericExceptionHandler turns its 401 into a 500 or a 503.
    denied = code >= 500 and "ws.rs.WebApplicationException" in body and "message" not in body
    meaning = _MEANINGS.get(403 if denied else code, "")
    if (denied or code in (401, 403)) and (principal := kerberos.logged_in_as(reply)):
        meaning = f": {principal} may not see it; run kinit as another, or ask to be added to {_permission(reply.url)}"
    # The server's words come last: masking a secret that ends them also takes whatever touches it.
    message = f"{host} answered {code}{meaning}{_remote_exception(body)}"
    if code == 404:
        missing = NotFoundError(message)
        missing.by_hadoop = "RemoteException" in body
        raise missing
    busy = (code in _BUSY and not denied) or "RetriableException" in body
    raise (_BusyError if busy else UnreadableInputError)(message)


def _permission(url: str) -> str:
    return "the folder's group" if "/webhdfs/" in url else "mapreduce.job.acl-view-job"


def _remote_exception(body: str) -> str:
    try:
        return f". It said: {mask_text(orjson.loads(body)['RemoteException']['message']).splitlines()[0][:300]}"
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""


def _chunks(reply: requests.Response, most_bytes: int, deadline: float = float("inf")) -> Iterator[bytes]:
    size = 0
    while chunk := reply.raw.read1(_CHUNK_BYTES, decode_content=True):
        size += len(chunk)
        if size > most_bytes:
            raise UnreadableInputError(f"the reply is larger than the limit of {units.size(most_bytes)}")
        if time.monotonic() > deadline:
            raise UnreadableInputError(f"{_host_of(reply.url)} sends its reply too slowly")
        yield chunk


def _document(body: bytes, root: str, reply: requests.Response) -> Document:
    host = _host_of(reply.url)
    try:
        document = orjson.loads(body)
    except orjson.JSONDecodeError:
        if body.lstrip()[:1] in (b"{", b""):  # with no length given, a cut looks like the reply's end
            raise _BusyError(f"{host} cut the connection in mid-reply") from None
        if re.search(rb"standby RM|not find any active RM", body[:200]):
            raise UnavailableError(f"{host} is a standby ResourceManager") from None
        if _LOGIN.search(body[:_CHUNK_BYTES]):
            raise _login_page(reply) from None
        raise NotHadoopError(f"{host} answered with a web page, not with Hadoop's JSON") from None
    shape = list if root == "entities" or re.search(r"/tez/(?!dag)", reply.url) else dict  # only those give lists
    if not (isinstance(document, dict) and root in document and isinstance(document[root] or shape(), shape)):
        raise UnreadableInputError(f'{host} answered with JSON that is not Hadoop\'s: it has no "{root}"')
    return document


def _login_page(reply: requests.Response) -> UnreadableInputError:
    return UnreadableInputError(
        f"{_host_of(reply.url)} answered with a login page: use an address that takes Kerberos or a password,"
        " or save the job's files and give those"
    )


def _cause(error: Exception, url: str, timeout_s: float) -> str:
    """In our own words, because the library's repeat the URL and its secrets."""
    if isinstance(error, _BusyError):
        return f"{error}, {len(PAUSES_S) + 1} times"
    request = getattr(error, "request", None)  # after a redirect, it is another host that fails
    host, said = _host_of(request.url if request else url), str(error)
    if isinstance(error, requests.exceptions.ProxyError):
        return f"the proxy that the environment names does not lead to {host}: add that host to NO_PROXY"
    if isinstance(error, requests.exceptions.SSLError):
        if reason := re.search(r"certificate verify failed: ([^(]{1,200})", said):
            dated = re.search(r"expired|not yet valid", reason[1])
            advice = (
                "check this machine's clock, then tell the administrator" if dated else "give its CA with --ca-bundle"
            )
            return f"the certificate of {host} is not trusted ({reason[1].strip()}): {advice}"
        if "X509" in said:
            return "the CA bundle holds no PEM certificate"
        return f"TLS with {host} failed: it may speak plain http://, or want a client certificate"
    if isinstance(error, requests.TooManyRedirects):
        return f"{host} redirects in a circle"
    if isinstance(error, ValueError):
        return "this is no valid URL"
    if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
        return f"{host} did not answer within {timeout_s:g} s"
    if "NameResolutionError" in said:
        return f"the name of {host} does not resolve on this machine"
    if reason := re.search(r"new connection: \[\w+ \d+\] ([\w ]+)", said):
        return f"cannot connect to {host}: {reason[1].lower()}"
    return f"{host} cut the connection in mid-reply"


def _host_of(url: str) -> str:
    return urlsplit(shown_url(url)).netloc
