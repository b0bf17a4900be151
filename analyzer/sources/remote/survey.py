"""What the user's settings say of a cluster, and which of the servers that they name answer."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

from analyzer import units
from analyzer.errors import UnreadableInputError
from analyzer.frozen import frozen
from analyzer.patterns import regex
from analyzer.sources.cluster import Cluster
from analyzer.sources.remote import history_server, kerberos, site, yarn
from analyzer.sources.remote.client import Client, UnavailableError
from analyzer.sources.remote.replies import in_parallel
from analyzer.sources.remote.stores import store_of
from analyzer.sources.streams import cause_of
from analyzer.sources.urls import shown_url

_USUAL_STAGING = "/tmp/hadoop-yarn/staging"  # mapred-default.xml
_SERVER = regex(r"[\w.-]{1,253}:\d{1,5}")


@frozen
class Check:
    subject: str
    outcome: Literal["ok", "note", "failed"]  # a note is no obstacle: something is unset, or has another way in
    place: str = ""
    detail: str = ""


Probe = Callable[[], Check]


def survey(given: Cluster) -> list[Check]:
    try:
        settings, cluster = site.settings_for(given), site.completed(given)
    except (UnreadableInputError, OSError) as error:
        return [Check("Site files", "failed", os.environ.get("HADOOP_CONF_DIR", ""), cause_of(error))]
    probes = list(_probes(Client(cluster), settings))
    checks = [_site_files(given), _ticket(settings), *in_parallel(lambda probe: probe(), probes, len(probes))]
    managers = [check.detail.partition(",")[0] for check in checks if check.subject == "ResourceManager"]
    if "standby" in managers and "active" not in managers:
        checks.append(Check("Failover", "failed", detail="no ResourceManager is active: tell the administrator"))
    return list(_without_repeats(checks))


def _without_repeats(checks: list[Check]) -> Iterator[Check]:
    """No ticket, or an unknown CA, fails every server alike, and would fill the screen."""
    first_with: dict[str, Check] = {}
    for check in checks:
        causes = {_SERVER.sub("", cause).rpartition("Kerberos login: ")[2] for cause in check.detail.split("; ")}
        first = first_with.setdefault(str(sorted(causes)), check)
        is_repeat = first is not check and first.outcome == "failed"
        yield replace(check, detail=f"as for {first.subject} above") if is_repeat else check


def _probes(client: Client, settings: dict[str, str]) -> Iterator[Probe]:
    cluster = client.cluster
    for manager in cluster.resource_managers:
        yield partial(_asked, "ResourceManager", manager, partial(_manager, client, manager))
    if not cluster.resource_managers:
        advice = "none is named: set HADOOP_CONF_DIR, or give --resource-manager"
        yield partial(Check, "ResourceManager", "note" if cluster.history_server else "failed", detail=advice)
    if address := cluster.history_server:
        yield partial(_asked, "History server", address, partial(_history_server, client, address))
    else:
        advice = "none is named: set history_server under [cluster] in mrdoctor.toml"
        yield partial(Check, "History server", "note", detail=advice)
    if settings:
        staging = site.value(settings, "yarn.app.mapreduce.am.staging-dir") or _USUAL_STAGING
        done = site.value(settings, "mapreduce.jobhistory.done-dir") or f"{staging}/history/done"
        yield partial(_folder, "History folder", done, cluster, settings)
    yield partial(_tez_history, client, settings)


def _site_files(given: Cluster) -> Check:
    folder = os.environ.get("HADOOP_CONF_DIR", "")
    if given.resource_managers:
        return Check("Site files", "note", detail="not used, because the ResourceManagers are given")
    if found := site.files():
        return Check("Site files", "ok", folder, ", ".join(path.name for path in found))
    advice = "set HADOOP_CONF_DIR to the folder of yarn-site.xml, often /etc/hadoop/conf"
    return Check("Site files", "failed" if folder else "note", folder, f"none found: {advice}")


def _ticket(settings: dict[str, str]) -> Check:
    if not site.wants_kerberos(settings):  # looking for one may contact a KDC
        return Check("Kerberos", "note", detail="no site file asks for it")
    try:
        principal, left_s = kerberos.ticket()
    except UnreadableInputError as error:
        return Check("Kerberos", "failed", detail=str(error))
    renewal = ", then a new one from the keytab" if os.environ.get("KRB5_CLIENT_KTNAME") else ""
    return Check("Kerberos", "ok", principal, f"its ticket lasts {units.duration(left_s)} more{renewal}")


def _asked(subject: str, address: str, ask: Callable[[], str]) -> Check:
    try:
        return Check(subject, "ok", shown_url(address), ask())
    except (UnreadableInputError, OSError) as error:
        cause = cause_of(error)
        if isinstance(error, UnavailableError) and error.unreached:
            cause += ". Check the address, that the server runs, and that no firewall is in the way"
        return Check(subject, "failed", shown_url(address), cause)


def _manager(client: Client, address: str) -> str:
    info = yarn.ask(client, address, "/info", "clusterInfo")[1]["clusterInfo"] or {}
    return f"{str(info.get('haState', 'active')).lower()}, Hadoop {info.get('hadoopVersion', 'of unknown version')}"


def _history_server(client: Client, address: str) -> str:
    info = history_server.info(client, address)["historyInfo"] or {}
    return f"Hadoop {info.get('hadoopVersion', 'of unknown version')}"


def _folder(subject: str, path: str, cluster: Cluster, settings: dict[str, str]) -> Check:
    """A cloud's store is not contacted: the search for its credentials reaches servers that no setting names."""
    url = site.in_default_store(settings, path)
    scheme, _, rest = url.partition("://")
    if not rest or scheme == "file":
        return Check(subject, "note", path, "on the servers' own disk")
    try:
        if not (web_url := site.over_web(settings, url)):
            if scheme != "hdfs":
                store_of(url, cluster)
            return Check(subject, "note", shown_url(url), "not tried: give it to mrdoctor report")
        url = web_url
        store, folder = store_of(url, cluster)
        store.entries(folder)
    except UnreadableInputError as error:
        return Check(subject, "note", shown_url(url), str(error))
    return Check(subject, "ok", shown_url(url), "readable")


def _tez_history(client: Client, settings: dict[str, str]) -> Check:
    subject, writer = "Tez's history", site.value(settings, "tez.history.logging.service.class")
    if not any(key.startswith("tez.") for key in settings):
        return Check(subject, "note", detail="no tez-site.xml: if you run Tez, set TEZ_CONF_DIR")
    if ".ATS" in writer:
        if not (address := site.timeline_server(settings)):
            return Check(subject, "note", detail="in a Timeline Server: set yarn.timeline-service.hostname")
        return _asked(subject, address, partial(_timeline_server, client, address))
    key = "tez.history.logging.proto-base-dir" if ".Proto" in writer else "tez.simple.history.logging.dir"
    if folder := site.value(settings, key):
        return _folder(subject, folder, client.cluster, settings)
    if ".Proto" in writer:
        return Check(subject, "note", detail=f"not kept: set {key}")
    return Check(subject, "note", detail="in each ApplicationMaster's logs: fetch them with yarn logs")


def _timeline_server(client: Client, address: str) -> str:
    client.json(f"{address}/ws/v1/timeline/TEZ_DAG_ID", "entities", limit=1, fields="primaryfilters")
    return "a Timeline Server"
