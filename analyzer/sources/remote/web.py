"""Tells from an http:// or https:// URL, as copied from a browser, which server it names and which job."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import SplitResult, parse_qs, unquote

from analyzer.ids import application_id, dag_id_in, job_id_in
from analyzer.patterns import regex
from analyzer.sources.archives import unpack
from analyzer.sources.cluster import Cluster
from analyzer.sources.remote import history_server, timeline, yarn
from analyzer.sources.remote.client import Client, NotFoundError, NotHadoopError
from analyzer.sources.remote.downloads import fetched
from analyzer.sources.source import JobFilter, Source
from analyzer.sources.urls import shown_url

# What comes before one of these is the server's address, with any gateway's prefix.
_ROUTES = regex(
    r"/(?:(?P<webhdfs>webhdfs/v1|explorer\.html)|(?P<history>jobhistory|ws/v1/history)"
    r"|(?P<proxy>proxy(?=/(?:redirect/)?application_))|(?P<manager>(?:ws/v1/|v1/)?cluster|ui2)"
    r"|(?P<timeline>ws/v1/timeline|applicationhistory)"
    r"|(?P<worker>mapreduce|ws/v1/mapreduce|node|ws/v1/node))(?=/|$)"
)
_TEZ_UI_PAGES = ("/dag/", "/vertex/", "/task/", "/attempt/", "/tez-app/", "/app/application_")
_FILE_NAME = regex(r"\.(?:jhist|xml|json|log|txt|gz|tgz|bz2|xz|zip|tar)$", re.IGNORECASE)


def sources(url: SplitResult, scratch: Path, wanted: JobFilter, cluster: Cluster) -> Iterator[Source]:
    route = _ROUTES.search(url.path)
    kind = route.lastgroup if route else None
    address = f"{url.scheme}://{url.netloc}{url.path[: route.start()] if route else url.path.rstrip('/')}"
    query = {key: values[-1] for key, values in parse_qs(url.query).items()}
    cluster = replace(cluster, user=query.get("user.name", cluster.user))
    named = unquote(f"{url.path}#{url.fragment}?{url.query}")
    job_id = dag_id_in(named) or job_id_in(f"{url.path}#{url.fragment}" if kind != "timeline" else named)
    of_manager = Client(_managed_by(address, cluster))

    if route and kind == "webhdfs":
        from analyzer.sources.remote.layout import stored_files
        from analyzer.sources.remote.stores import web_store

        path = url.fragment if route[0].endswith(".html") else url.path[route.end() :]
        store = web_store([address], cluster, query.get("delegation"))
        yield from stored_files(store, unquote(path) or "/", scratch, wanted)
    elif _FILE_NAME.search(url.path):
        yield from _file(url, cluster, scratch)
    elif kind == "timeline":
        client = Client(cluster)
        yield from timeline.dags_of(client, address, job_id) if job_id else timeline.ended_dags(client, address, wanted)
    elif job_id and kind is None and url.fragment.startswith(_TEZ_UI_PAGES):  # a page, with no data of its own
        yield from yarn.job(Client(cluster), job_id, scratch)
    elif kind == "history" and job_id:
        yield from _ended_or_not(Client(replace(cluster, history_server=address)), address, job_id, scratch)
    elif kind == "history":
        yield from history_server.jobs(Client(cluster), address, wanted, scratch)
    elif kind == "worker" and job_id:
        yield from _by_way_of_worker(url, job_id, scratch, cluster)
    elif kind in ("proxy", "manager") and job_id:
        proxy = f"{address}/proxy/{application_id(job_id)}" if kind == "proxy" else None
        yield from yarn.job(of_manager, job_id, scratch, proxy)
    elif kind == "manager" or address.endswith(yarn.KNOX_SERVICES):
        yield from yarn.unfinished_jobs(of_manager, scratch, wanted)
    elif url.path.strip("/") and not url.path.endswith("/"):
        yield from _file(url, cluster, scratch)
    else:
        yield from _any_server(address, of_manager, scratch, wanted)


def _managed_by(address: str, cluster: Cluster) -> Cluster:
    """The configured servers stand in only for one of their own: they may be another cluster's."""
    if address in cluster.resource_managers:
        return replace(cluster, resource_managers=tuple(dict.fromkeys((address, *cluster.resource_managers))))
    return replace(
        cluster,
        resource_managers=(address,),
        history_server=None if cluster.resource_managers else cluster.history_server,
        timeline_server=None if cluster.resource_managers else cluster.timeline_server,
    )


def _file(url: SplitResult, cluster: Cluster, scratch: Path) -> Iterator[Source]:
    anonymous = Client(replace(cluster, user=None))  # one more parameter would break a signed URL
    return unpack(fetched(shown_url(url.geturl()), partial(anonymous.save, url.geturl()), scratch), scratch)


def _ended_or_not(client: Client, address: str, job_id: str, scratch: Path) -> Iterator[Source]:
    try:
        yield history_server.job(client, address, job_id)
    except NotFoundError:
        if not client.cluster.resource_managers:
            raise
        yield from yarn.job(client, job_id, scratch)


def _by_way_of_worker(url: SplitResult, job_id: str, scratch: Path, cluster: Cluster) -> Iterator[Source]:
    """An ApplicationMaster sends its visitors to the proxy. A NodeManager's page only names the job."""
    client = Client(cluster)
    if not cluster.resource_managers and "/proxy/" in (target := client.redirect_of(url.geturl()) or ""):
        address = target.partition("/proxy/")[0]
        client = Client(replace(cluster, resource_managers=(address,)))
        return yarn.job(client, job_id, scratch, f"{address}/proxy/{application_id(job_id)}")
    return yarn.job(client, job_id, scratch)


def _any_server(address: str, client: Client, scratch: Path, wanted: JobFilter) -> Iterator[Source]:
    try:
        yield from history_server.jobs(client, address, wanted, scratch)
    except history_server.NoApiError as error:
        try:
            yarn.ask(client, address, "/info", "clusterInfo")
        except (NotFoundError, NotHadoopError):
            yield from _timeline_server(client, address, wanted, error.answer)
        else:
            yield from yarn.unfinished_jobs(client, scratch, wanted)


def _timeline_server(client: Client, address: str, wanted: JobFilter, answer: str) -> Iterator[Source]:
    try:
        yield from timeline.ended_dags(client, address, wanted)
    except (NotFoundError, NotHadoopError):
        raise NotFoundError(f"{answer}. It is no JobHistory Server, ResourceManager or Timeline Server") from None
