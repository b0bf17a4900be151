"""A JVM's command-line options."""

import re

from analyzer.patterns import regex

_MAX_HEAP = regex(r"""(?<![^\s"'])(?:-Xmx|-XX:MaxHeapSize=)(\d{1,19})([kmgt]?)(?![^\s"'])""", re.IGNORECASE)


def max_heap_mb(java_opts: str) -> int | None:
    """The last -Xmx wins."""
    found = _MAX_HEAP.findall(java_opts)
    if not found:
        return None
    digits, unit = found[-1]
    return (int(digits) << 10 * ("kmgt".index(unit.lower()) + 1 if unit else 0)) >> 20 or None


def with_max_heap(java_opts: str, heap_mb: int) -> str:
    """The same options with another heap. A starting heap or young generation that no longer fits is dropped."""

    def unless_too_big(found: re.Match[str]) -> str:
        return found[0] if (max_heap_mb(f"-Xmx{found[2]}") or 0) < heap_mb + (found[1] == "s") else ""

    others = re.sub(r"(?<!\S)-Xm([sn])(\w+)", unless_too_big, _MAX_HEAP.sub("", java_opts))
    return " ".join([f"-Xmx{heap_mb}m", *others.split()])


def collects_concurrently(java_opts: str) -> bool:
    """ZGC and Shenandoah report their concurrent cycles as collection time, though the task runs on."""
    switches = {collector: sign for sign, collector in re.findall(r"-XX:([+-])Use(Z|Shenandoah)GC\b", java_opts)}
    return "+" in switches.values()
