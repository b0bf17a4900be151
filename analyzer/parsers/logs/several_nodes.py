"""Several NodeManagers' logs in one file, as `cat` or a collector leaves them. Few lines say whose they are."""

from collections.abc import Mapping

import polars as pl

from analyzer.hosts import is_address

OUT_OF_ORDER_MS = 5_000  # one process's threads do not log in strict order


def with_each_nodes_host(events: pl.DataFrame, own_names: Mapping[str, Mapping[int, str]]) -> pl.DataFrame:
    """Where time steps back, another log begins. A stretch that shows no node's name, or several, is of no known host.

    `events` are in order of line, and `own_names` has each node's by the lines in which it gives it.
    """
    nodes = [lines for name, lines in own_names.items() if not is_address(name)] or own_names.values()
    if len(nodes) < 2:
        return events
    of_node, time = pl.col("writer").eq_missing("node"), pl.col("time")
    seams = events.filter(of_node, time.is_not_null()).filter(time.diff() < -OUT_OF_ORDER_MS)["line"]
    shown: dict[int, str | None] = {}
    for lines in nodes:
        for stretch in set(seams.search_sorted(pl.Series(list(lines)), "right")):
            shown[stretch] = None if stretch in shown else lines[min(lines)]
    host = seams.search_sorted(events["line"], "right").replace_strict(shown, default=None, return_dtype=pl.String)
    return events.with_columns(host=pl.when(of_node).then(host).otherwise("host"))
