"""The `mrdoctor` process, which `python -m analyzer.cli` also starts."""

import atexit
import gc
import os
import sys


def run() -> None:
    # Imports and a big job's rows make no cycles, and searching them at Python's usual rate took a fifth of the time.
    gc.set_threshold(400_000, 20, 100)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start threads for algebra that nothing here does
    # Polars' own threads cost more than they gain on a job's small tables. Many jobs are spread over processes instead.
    if sys.argv[1:2] not in (["keys"], ["serve"]):
        os.environ.setdefault("POLARS_MAX_THREADS", "1")
        # Its allocator would keep what is freed for each thread apart, and for seconds: a fifth of a large log's peak.
        os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1,dirty_decay_ms:100,muzzy_decay_ms:0")
        # A thread that reads ahead needs the interpreter for moments, and would wait 5 ms for each of them.
        sys.setswitchinterval(1e-5)
    bytes(2**23)  # once it has freed so much, glibc reuses a block's memory and does not ask the system for it anew
    status: list[int] = []
    atexit.register(_leave, status)  # the first to be registered runs last
    from analyzer.cli.main import main

    try:
        main(prog_name="mrdoctor")
    except SystemExit as ending:
        if isinstance(ending.code, int):
            status.append(ending.code)
        raise


def _leave(status: list[int]) -> None:
    """Without taking every module and object apart first, which is a tenth of a small job's time."""
    if status:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(*status)


if __name__ == "__main__":
    run()
