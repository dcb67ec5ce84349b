"""The Dask cluster: reaching or starting one, and running a pure function on many items."""

import logging
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, TypeVar

from kmapp.errors import InputError
from kmapp.progress import report

Item = TypeVar("Item")
Value = TypeVar("Value")

LOCAL = "local"
LOOPBACK = "127.0.0.1"
PATIENCE = 30  # seconds, for a scheduler to answer and for its first worker to appear

_RETRIES = 2
_WORKER_BYTES = 1.5e9
_LOCAL_CONFIG = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # Dask's default hands every freed array back to the system, and the next batch then faults its pages in again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**28,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**25,
}


@dataclass(frozen=True)
class Workers:
    client: Any

    def each(self, doing: str, work: Callable[[Item], Value], items: Sequence[Item]) -> list[Value]:
        """In the order of `items`, whichever worker ran each and however often, so that sums repeat to the bit."""
        from distributed import KilledWorker, as_completed
        from distributed.comm import CommClosedError

        futures, results = self.client.map(work, items, pure=False, retries=_RETRIES), {}
        try:
            for future in as_completed(futures, loop=self.client.loop):
                results[future.key] = future.result()
                future.release()
                report(doing, len(results) / len(items))
            return [results[future.key] for future in futures]
        except KilledWorker:
            raise InputError(
                "Workers keep dying on one part of the table, most likely for lack of memory. Give each 1.5 GB."
            ) from None
        except (CancelledError, CommClosedError):
            raise InputError("The connection to the scheduler was lost. Check that it is up, and run again.") from None
        finally:
            for future in futures:  # which cancels those that have not run
                future.release()


@contextmanager
def connected(scheduler: str) -> Iterator[Workers]:
    if scheduler != LOCAL and not re.fullmatch(r"(tcp|tls)://\S+:\d{1,5}", scheduler):
        raise InputError(f"'{scheduler}' is not a scheduler. Give 'local', or an address such as tcp://HOST:8786.")
    if not find_spec("distributed"):
        raise InputError("Running on a scheduler needs Dask. Install it with: pip install distributed")
    from distributed import Client

    report("Starting the workers" if scheduler == LOCAL else "Reaching the scheduler")
    with ExitStack() as stack:
        log = logging.getLogger("distributed")  # it prints tracebacks for what is explained here
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
        address = stack.enter_context(_local_cluster()) if scheduler == LOCAL else scheduler
        try:
            client = stack.enter_context(Client(address, timeout=PATIENCE, set_as_default=False))
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"No Dask scheduler answers at {scheduler} ({error}). Check the address.") from None
        _require_workers(client, scheduler)
        yield Workers(client)


@contextmanager
def _local_cluster() -> Iterator[Any]:
    """A single-threaded process per core. Dask always listens for HTTP; here on loopback, with nothing to serve."""
    import dask
    from dask.system import CPU_COUNT
    from distributed import LocalCluster
    from distributed.system import MEMORY_LIMIT

    before = set(os.environ)
    try:
        with (
            tempfile.TemporaryDirectory(prefix="kmapp-") as scratch,
            dask.config.set({**_LOCAL_CONFIG, "temporary-directory": scratch}),
            LocalCluster(
                host=LOOPBACK,
                n_workers=max(1, min(CPU_COUNT, int(MEMORY_LIMIT / _WORKER_BYTES) - 1)),
                threads_per_worker=1,
                env={"NUMBA_NUM_THREADS": "1"},
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},
                silence_logs=logging.CRITICAL,
            ) as cluster,
        ):
            yield cluster
    finally:
        for name in os.environ.keys() - before:  # Dask sets its workers' variables in this process
            del os.environ[name]


def _require_workers(client: Any, scheduler: str) -> None:
    def installed() -> str | None:  # nested, so that it travels by value to a worker that lacks kmapp
        from importlib.metadata import distributions

        return next((found.version for found in distributions(name="kmapp")), None)

    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise InputError(f"The scheduler at {scheduler} has no workers. Start one: dask worker {scheduler}") from None
    for worker, version in client.run(installed, on_error="ignore").items():
        if version != installed():
            has = f"kmapp {version}" if version else "no kmapp"
            raise InputError(f"The worker at {worker} has {has}. Install kmapp {installed()} on every worker.")
