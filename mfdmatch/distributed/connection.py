"""Reach a cluster, and check that it can run the job."""

import logging
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext, suppress
from pkgutil import resolve_name
from typing import Any

import dask
from distributed import Client, KilledWorker, get_client
from distributed.comm import CommClosedError, get_address_host_port, normalize_address
from distributed.shuffle._exceptions import P2POutOfDiskError
from distributed.versions import VersionMismatchWarning

from mfdmatch import __version__
from mfdmatch.errors import MfdmatchError
from mfdmatch.terminal import progress

CONNECT_SECONDS, WORKER_SECONDS = 10.0, 60.0
_VERSION = "mfdmatch:__version__"


def _current_client() -> Client | None:
    with suppress(ValueError):
        return get_client()
    return None


def _open(scheduler: Any, as_default: bool) -> Client:
    try:
        # Checked first, because a client that fails on its address takes 20 s to go away.
        if isinstance(scheduler, str) and not scheduler.startswith("inproc:"):
            get_address_host_port(scheduler)
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):  # checked below
            return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=as_default)
    except OSError:
        raise MfdmatchError(
            f"no Dask scheduler answers at {scheduler} within {CONNECT_SECONDS:g} s; "
            "start one with `dask scheduler`, and give the address that it prints"
        ) from None
    except (ValueError, TypeError, RuntimeError) as error:
        raise MfdmatchError(
            f"cannot connect to the scheduler {scheduler} ({error}); give an address such as tcp://HOST:8786"
        ) from None


def _check_version(who: str, found: Any) -> None:
    if found != __version__:
        has = f"has mfdmatch {found}" if isinstance(found, str) else f"cannot import mfdmatch ({found})"
        raise MfdmatchError(
            f'{who} {has}; there, run `pip install ".[dask]"` in a clone of mfdmatch {__version__}, and restart it'
        )


def _release(versions: Any, package: str) -> str:
    parts = str(versions["packages"].get(package)).split(".")
    return ".".join(parts[:2] if package == "python" else parts)


def _check_dask_versions(client: Client) -> None:
    """First of all, since a process with another Dask or Python may fail on any function that it is sent."""
    found: Any = client.get_versions(check=False)
    processes = {f"the scheduler {client.scheduler.address}": found["scheduler"]}
    processes |= {f"the worker {address}": versions for address, versions in found["workers"].items()}
    for who, versions in processes.items():
        for package in ("python", "dask", "distributed"):
            if (theirs := _release(versions, package)) != (ours := _release(found["client"], package)):
                raise MfdmatchError(
                    f"{who} has {package} {theirs}, and this process has {ours}; "
                    "install one version everywhere, and restart the cluster"
                )


def _check(client: Client) -> None:
    """Ask through a function of the standard library, which a process without mfdmatch can still unpickle."""
    address = client.scheduler.address
    _check_dask_versions(client)
    try:
        found = client.run_on_scheduler(resolve_name, _VERSION)
    except (ImportError, AttributeError) as error:
        found = error
    _check_version(f"the scheduler {address}", found)
    if not client.nthreads():
        progress(f"waiting for a worker to join {address}", at_once=True)
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise MfdmatchError(
                f"the scheduler {address} has had no worker for {WORKER_SECONDS:g} s; "
                f"start one with `dask worker {address}`"
            ) from None
        _check_dask_versions(client)
    for worker, found in client.run(resolve_name, _VERSION, on_error="return").items():
        if not isinstance(found, OSError):  # that one has just died, and Dask will do without it
            _check_version(f"the worker {worker}", found)


def _is_at(client: Client, scheduler: Any) -> bool:
    with suppress(ValueError, TypeError):
        return client.scheduler.address == normalize_address(getattr(scheduler, "scheduler_address", scheduler))
    return False


@contextmanager
def dask_silenced(*names: str) -> Iterator[None]:
    """Dask logs tracebacks for the failures that are reported here in one line, and a warning for every shuffle."""
    loggers = [logging.getLogger(name) for name in names]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


@contextmanager
def connected(scheduler: Any, stay: bool) -> Iterator[None]:
    """`scheduler` is an address, a cluster, a client, or None for the current one. `stay` leaves a new client open."""
    client = scheduler if isinstance(scheduler, Client) else _current_client()
    opened = scheduler is not None and scheduler is not client and not (client and _is_at(client, scheduler))
    if opened:
        client = _open(scheduler, as_default=stay)
    try:
        if client:
            _check(client)
        settings = {
            "distributed.admin.large-graph-warning-threshold": "1 GB",
            "dataframe.shuffle.method": "p2p" if client else "tasks",
        }
        with (
            dask.config.set(settings),
            dask_silenced("distributed.shuffle"),
            client.as_current() if client else nullcontext(),
        ):
            yield
        opened &= not stay
    except (CommClosedError, CancelledError):
        raise MfdmatchError("the connection to the scheduler was lost; see its log, then run the job again") from None
    except KilledWorker:
        raise MfdmatchError(
            "one task has killed several workers in turn, most likely by running out of memory; "
            "give each worker thread 3 GB or more, or `ignore` long columns"
        ) from None
    except P2POutOfDiskError:
        raise MfdmatchError("a worker's disk is full; give `dask worker` a --local-directory with more room") from None
    except ModuleNotFoundError as error:  # one that joined after the check
        raise MfdmatchError(
            f"a worker lacks {error.name}; install mfdmatch with its dask extra, from a clone, on every worker"
        ) from None
    finally:
        if opened and client:
            client.close()
