"""Connects to the stores of EMR, Dataproc and HDInsight. Each client finds its credentials in its own usual places."""

import logging
import os
import re

from fsspec import AbstractFileSystem

from analyzer.errors import UnreadableInputError
from analyzer.patterns import regex
from analyzer.sources.cluster import Cluster
from analyzer.sources.remote.client import PAUSES_S, TIMEOUTS_PER_REPLY

# Azure's public, Chinese and US government clouds. No other host is sent the user's credentials.
_AZURE_HOST = regex(
    r"(?P<account>[a-z0-9]{3,24})\.(?:dfs|blob)\.(?P<cloud>core\.(?:windows\.net|chinacloudapi\.cn|usgovcloudapi\.net))"
)


def s3(cluster: Cluster) -> AbstractFileSystem:
    from s3fs import S3FileSystem

    patience = {"connect_timeout": cluster.timeout_s, "read_timeout": cluster.timeout_s, "retries": {"max_attempts": 0}}
    system = S3FileSystem(client_kwargs={"verify": cluster.ca_bundle}, config_kwargs=patience, use_listings_cache=False)
    system.retries = len(PAUSES_S) + 1
    return system


def google(cluster: Cluster) -> AbstractFileSystem:
    from gcsfs.core import GCSFileSystem

    os.environ.setdefault("GCSFS_NO_TELEMETRY", "1")  # it would ask the metadata server what machine this is
    logging.getLogger("gcsfs").setLevel(logging.CRITICAL)  # it logs a traceback for each failure that it raises
    return GCSFileSystem(
        access="read_only", requests_timeout=TIMEOUTS_PER_REPLY * cluster.timeout_s, use_listings_cache=False
    )


def azure(host: str, cluster: Cluster) -> AbstractFileSystem:
    """`host` is what follows the @ in Hadoop's URLs. Without one, the environment names the account."""
    from adlfs import AzureBlobFileSystem

    logging.getLogger("azure").setLevel(logging.CRITICAL)  # it logs each place where it found no credentials
    named = _AZURE_HOST.fullmatch(host.lower())
    if host and not named:
        raise UnreadableInputError("write it as abfs://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH")
    # adlfs prefers a connection string to the account that it is given, and would read the wrong one's files.
    configured = re.search(r"AccountName=(\w+)", os.environ.get("AZURE_STORAGE_CONNECTION_STRING", ""))
    if named and configured and configured[1] != named["account"]:
        raise UnreadableInputError(f"AZURE_STORAGE_CONNECTION_STRING is for another account, {configured[1]}")
    return AzureBlobFileSystem(
        account_name=named and named["account"],
        account_host=named and f"{named['account']}.blob.{named['cloud']}",
        anon=False,
        connection_timeout=cluster.timeout_s,
        read_timeout=cluster.timeout_s,
        use_listings_cache=False,
    )
