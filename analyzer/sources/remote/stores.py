"""WebHDFS, HDFS and the clouds' stores as fsspec file systems."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlsplit

from fsspec import AbstractFileSystem

from analyzer.errors import UnreadableInputError
from analyzer.frozen import frozen
from analyzer.patterns import regex
from analyzer.secrets import mask_text
from analyzer.sources.cluster import Cluster
from analyzer.sources.local import shown_name
from analyzer.sources.remote import clouds, kerberos, site
from analyzer.sources.remote.client import Client, NotFoundError, UnavailableError, listed
from analyzer.sources.urls import AZURE_SCHEMES, shown_url

T = TypeVar("T")
Entry = dict[str, Any]  # fsspec's: name, type and size

_QUERY = regex(r"\?[^\s'\"=?]{0,200}=[^\s'\"]*")  # of a URL that a library quotes: it may hold a signature
_WEB_SCHEMES = {"webhdfs": ("http", 9870), "swebhdfs": ("https", 9871)}
# By default the client tries 15 times, up to 15 s apart. These are twice round three NameNodes, in about 2 s.
_HDFS_RETRIES = {
    "dfs.client.failover.max.attempts": "6",
    "dfs.client.failover.sleep.base.millis": "100",
    "dfs.client.failover.sleep.max.millis": "500",
}


@frozen
class Store:
    """Picklable: each process connects for itself."""

    prefix: str  # what stands before a path in its shown name
    connect: Callable[[], AbstractFileSystem] = field(repr=False)
    connections: int
    bucket: str = ""  # what the file system wants before a path, where `prefix` has already shown it

    def name_of(self, path: str) -> str:
        return self.prefix + shown_name(path.removeprefix(self.bucket))

    def matches(self, pattern: str) -> list[Entry]:
        with _named_failures():
            if not re.search(r"[*?\[]", pattern):
                return [self.connect().info(pattern)]
            if found := self.connect().glob(pattern, detail=True):
                return list(found.values())
        raise UnreadableInputError("nothing fits this pattern")

    def entries(self, folder: str) -> list[Entry]:
        with _named_failures():
            children = self.connect().ls(folder, detail=True)
        # An empty object may mark a folder. S3 lists it as that folder's child, and Azure as its twin.
        distinct = {(each["name"].rstrip("/"), each["type"]): each for each in children}
        return [each for (name, _), each in distinct.items() if name != folder]

    def save(self, path: str, to: Path) -> None:
        with _named_failures():
            self.connect().get_file(path, str(to))


def store_of(text: str, cluster: Cluster) -> tuple[Store, str]:
    """The path is taken as `hadoop fs -ls` prints it: a history's name holds % and + of its own."""
    scheme, _, rest = text.partition("://")
    scheme = scheme.lower()
    authority, _, path = rest.partition("/")
    if scheme in _WEB_SCHEMES:
        return _web_store_of(scheme, authority, cluster), f"/{path}"
    if shown_url(text).partition("://")[2].partition("/")[0] != authority:
        raise UnreadableInputError(f"{scheme}:// takes its credentials from the environment, and none from the URL")
    if scheme == "hdfs":
        _require(scheme, "hdfs_native", "hdfs")
        connect = partial(_hdfs, authority, cluster.timeout_s)
        return Store(f"hdfs://{authority}", connect, cluster.connections), f"/{path}"
    if scheme in ("s3", "s3a", "s3n"):
        _require(scheme, "s3fs", "s3")
        return Store(f"{scheme}://", partial(clouds.s3, cluster), cluster.connections), rest
    if scheme == "gs":
        _require(scheme, "gcsfs", "gcs")
        return Store("gs://", partial(clouds.google, cluster), cluster.connections), rest
    if scheme in AZURE_SCHEMES:
        _require(scheme, "adlfs", "azure")
        authority = authority or _default_container()
        container, _, host = authority.partition("@")
        connect = partial(clouds.azure, host, cluster)
        return Store(f"{scheme}://{authority}", connect, cluster.connections, container), f"{container}/{path}"
    raise UnreadableInputError(f"cannot read {scheme}://; use http, https, webhdfs, swebhdfs, hdfs, s3, gs or abfs")


def _default_container() -> str:
    """On HDInsight, abfs:/// and wasb:/// mean the cluster's own storage."""
    default = urlsplit(site.value(site.read(), "fs.defaultFS"))
    if default.scheme not in AZURE_SCHEMES:
        raise UnreadableInputError("name the container and the account in the URL, or set HADOOP_CONF_DIR")
    return default.netloc


def _web_store_of(scheme: str, authority: str, cluster: Cluster) -> Store:
    url, (web_scheme, usual_port) = urlsplit(f"//{authority}"), _WEB_SCHEMES[scheme]
    if url.username and url.password is None:
        cluster, authority = replace(cluster, user=unquote(url.username)), authority.rpartition("@")[2]
    settings, secure = site.read(), web_scheme == "https"
    address = f"{web_scheme}://{authority}{'' if url.port else f':{usual_port}'}"
    addresses = site.name_nodes(settings, authority, secure)
    if not (addresses or authority):
        raise UnreadableInputError("name the NameNode in the URL, or set HADOOP_CONF_DIR")
    with suppress(UnreadableInputError):  # a host needs no site file
        if not addresses and address in (partners := site.name_nodes(settings, "", secure)):
            addresses = list(dict.fromkeys([address, *partners]))
    return replace(web_store(addresses or [address], cluster), prefix=shown_url(f"{scheme}://{authority}"))


def web_store(addresses: list[str], cluster: Cluster, delegation: str | None = None) -> Store:
    """`addresses` are those of one file system's NameNodes."""
    client = Client(replace(cluster, user=None) if delegation else cluster)
    roots = [f"{address}/webhdfs/v1" for address in addresses]
    return Store(shown_url(roots[0]), partial(_WebHdfs, roots, client, delegation), cluster.connections)


class _WebHdfs(AbstractFileSystem):  # type: ignore[misc]
    """fsspec's own has no timeout, and stops at a file's listed length, which lags while a job still writes it."""

    root_marker = "/"
    cachable = False

    def __init__(self, roots: list[str], client: Client, delegation: str | None) -> None:
        super().__init__()
        self._roots, self._client, self._delegation = roots, client, delegation

    def info(self, path: str, **_: Any) -> Entry:
        return _entry(path, self._ask(path, "GETFILESTATUS", "FileStatus")["FileStatus"])

    def ls(self, path: str, detail: bool = True, **_: Any) -> list[Entry]:
        statuses = listed(self._ask(path, "LISTSTATUS", "FileStatuses"), "FileStatuses", "FileStatus")
        return [_entry(f"{path.rstrip('/')}/{status['pathSuffix']}".rstrip("/"), status) for status in statuses]

    def get_file(self, rpath: str, lpath: str, **_: Any) -> None:
        self._at_active(rpath, partial(self._client.save, path=Path(lpath), op="OPEN", delegation=self._delegation))

    def _ask(self, path: str, operation: str, root: str) -> dict[str, Any]:
        return self._at_active(path, partial(self._client.json, root=root, op=operation, delegation=self._delegation))

    def _at_active(self, path: str, request: Callable[[str], T]) -> T:
        failures = []
        for root in list(self._roots):
            try:
                reply = request(root + quote(path))
            except UnavailableError as error:
                failures.append(str(error))
            else:
                # The store shares this list, so its next request begins with the NameNode that answered.
                self._roots[:] = [root, *(other for other in self._roots if other != root)]
                return reply
        raise UnreadableInputError("; ".join(dict.fromkeys(failures)))


def _entry(path: str, status: dict[str, Any]) -> Entry:
    return {"name": path, "type": status["type"].lower(), "size": status["length"]}


def _hdfs(authority: str, timeout_s: float) -> AbstractFileSystem:
    from hdfs_native.fsspec import HdfsFileSystem

    if site.wants_kerberos(site.read()) and kerberos.is_installed():
        kerberos.ticket()  # its own client does not say what is wrong with one
    system = HdfsFileSystem(authority or None, None, **_HDFS_RETRIES)
    name_node = f"the NameNode of hdfs://{authority}"
    # The client waits for ever for a NameNode that is silent, and fsspec takes one that is down for an empty folder.
    answers: SimpleQueue[Exception | None] = SimpleQueue()
    Thread(target=_ask_for_root, args=(system, answers), daemon=True).start()
    try:
        error = answers.get(timeout=timeout_s)
    except Empty:
        raise UnreadableInputError(f"{name_node} did not answer within {timeout_s:g} s") from None
    if error and "(os error" in str(error):
        raise UnreadableInputError(f"cannot connect to {name_node}: {str(error).partition(' (os error')[0].lower()}")
    if error:
        raise error
    return system


def _ask_for_root(system: AbstractFileSystem, answers: SimpleQueue[Exception | None]) -> None:
    try:
        system.exists("/")
        answers.put(None)
    except Exception as error:
        answers.put(error)


def _require(scheme: str, module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise UnreadableInputError(f"{scheme}:// needs an extra: pip install 'mrdoctor[{extra}]'")


@contextmanager
def _named_failures() -> Iterator[None]:
    try:
        yield
    except UnreadableInputError:
        raise
    except FileNotFoundError:
        raise NotFoundError("no such file or folder") from None
    except Exception as error:  # each client library has errors of its own
        said = mask_text(_QUERY.sub("", str(error).strip() or type(error).__name__)).splitlines()[0][:300]
        raise UnreadableInputError(f"access denied: {said}" if _is_denial(error) else said) from None


def _is_denial(error: Exception) -> bool:
    """Azure's errors have a `status_code`. gcsfs's have a `code`, but for a 403, which has only its word."""
    code = getattr(error, "status_code", None) or getattr(error, "code", None)
    return isinstance(error, PermissionError) or code in (401, 403) or str(error).startswith("Forbidden")
