"""What Hadoop's own client settings say about the cluster."""

import os
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from analyzer.errors import UnreadableInputError
from analyzer.patterns import regex
from analyzer.sources.cluster import Cluster
from analyzer.sources.site_files import read_site_file

_VARIABLE = regex(r"\$\{([^{}]{1,200})\}")
_MOST_SUBSTITUTIONS = 20  # as in Hadoop


def completed(cluster: Cluster) -> Cluster:
    """With what the user left unset taken from the environment, and a scheme on every address."""
    settings = settings_for(cluster)
    managers = cluster.resource_managers or _resource_managers(settings)
    history = cluster.history_server or _history_server(settings)
    writes_there = ".ATS" in value(settings, "tez.history.logging.service.class")
    timeline = cluster.timeline_server or (timeline_server(settings) if writes_there else None)
    return replace(
        cluster,
        timeline_server=timeline and _with_scheme(timeline),
        resource_managers=tuple(map(_with_scheme, managers)),
        history_server=history and _with_scheme(history),
        user=cluster.user or (None if wants_kerberos(settings) else os.environ.get("HADOOP_USER_NAME")),
    )


def settings_for(cluster: Cluster) -> dict[str, str]:
    """None where the user names the ResourceManagers, which may be another cluster's."""
    return {} if cluster.resource_managers else read()


def files() -> list[Path]:
    hadoop = os.environ.get("HADOOP_CONF_DIR")
    folders = dict.fromkeys(("core", "hdfs", "yarn", "mapred"), hadoop) | {
        "tez": os.environ.get("TEZ_CONF_DIR", hadoop)
    }
    return [path for name, folder in folders.items() if folder and (path := Path(folder, f"{name}-site.xml")).exists()]


def wants_kerberos(settings: dict[str, str]) -> bool:
    return value(settings, "hadoop.security.authentication").lower() == "kerberos"


def name_nodes(settings: dict[str, str], authority: str, secure: bool) -> list[str]:
    """The web addresses of a nameservice, or of the default file system if `authority` is empty. A host has none."""
    name = authority or urlsplit(value(settings, "fs.defaultFS")).netloc
    ids = value(settings, f"dfs.ha.namenodes.{name}").replace(",", " ").split()
    if ids or name in value(settings, "dfs.nameservices").replace(",", " ").split():
        suffixes, fallback = [f".{name}.{node}" for node in ids] or [f".{name}"], ""
    elif not authority and value(settings, "fs.defaultFS").startswith("hdfs://"):
        suffixes, fallback = [""], name
    else:
        return []
    scheme, usual_port = ("https", 9871) if secure else ("http", 9870)
    settings_of_nodes = (
        [value(settings, f"dfs.namenode.{kind}-address{suffix}") for kind in (scheme, "rpc")] for suffix in suffixes
    )
    if urls := [url for found in settings_of_nodes if (url := _url([*found, fallback], secure, usual_port))]:
        return urls
    raise UnreadableInputError(f"the site files give no NameNode's address for {name}: check hdfs-site.xml")


def in_default_store(settings: dict[str, str], path: str) -> str:
    return path if "://" in path else value(settings, "fs.defaultFS").rstrip("/") + path


def over_web(settings: dict[str, str], url: str) -> str | None:
    """An hdfs:// URL by way of WebHDFS, which needs no extra. None if the settings do not name its NameNode."""
    scheme, _, rest = url.partition("://")
    authority, _, path = rest.partition("/")
    if scheme != "hdfs":
        return None
    if not name_nodes(settings, authority, secure=False):
        if authority and value(settings, "fs.defaultFS").rstrip("/") != f"hdfs://{authority}":
            return None
        authority = ""
    return f"{'swebhdfs' if value(settings, 'dfs.http.policy') == 'HTTPS_ONLY' else 'webhdfs'}://{authority}/{path}"


def read() -> dict[str, str]:
    """Unmasked, so never shown."""
    return {key: text for path in files() for key, text in read_site_file(path).items()}


def _resource_managers(settings: dict[str, str]) -> list[str]:
    ids = settings.get("yarn.resourcemanager.ha.rm-ids", "").replace(",", " ").split()
    failover = settings.get("yarn.resourcemanager.ha.enabled", "").lower() == "true"
    suffixes = [f".{each}" for each in ids] if failover else [""]
    secure = settings.get("yarn.http.policy") == "HTTPS_ONLY"
    found = (
        _web_address(settings, "yarn.resourcemanager", each, secure, 8090 if secure else 8088) for each in suffixes
    )
    return list(filter(None, found))


def _history_server(settings: dict[str, str]) -> str | None:
    secure = settings.get("mapreduce.jobhistory.http.policy") == "HTTPS_ONLY"
    return _web_address(settings, "mapreduce.jobhistory", "", secure, 19890 if secure else 19888)


def timeline_server(settings: dict[str, str]) -> str | None:
    secure = settings.get("yarn.http.policy") == "HTTPS_ONLY"
    return _web_address(settings, "yarn.timeline-service", "", secure, 8190 if secure else 8188)


def _web_address(settings: dict[str, str], daemon: str, suffix: str, secure: bool, usual_port: int) -> str | None:
    web_key = "webapp.https.address" if secure else "webapp.address"
    keys = (web_key, "hostname", "address")
    return _url([value(settings, f"{daemon}.{key}{suffix}") for key in keys], secure, usual_port)


def _url(addresses: list[str], secure: bool, usual_port: int) -> str | None:
    """A daemon that listens on all its addresses is reached under the host name of another of its settings."""
    hosts = (address.rpartition(":")[0] or address for address in addresses)
    host = next((each for each in hosts if each not in ("", "0.0.0.0") and "$" not in each), None)
    port = addresses[0].rpartition(":")[2]
    return host and f"{'https' if secure else 'http'}://{host}:{port if port.isdigit() else usual_port}"


def value(settings: dict[str, str], key: str) -> str:
    text = settings.get(key, "")
    for _ in range(_MOST_SUBSTITUTIONS):
        text = _VARIABLE.sub(lambda found: settings.get(found[1], found[0]), text, count=1)
    return text.strip()


def _with_scheme(address: str) -> str:
    return (address if "://" in address else f"http://{address}").rstrip("/")
