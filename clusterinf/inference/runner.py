"""The one function that runs work over a plan, on threads or on whichever joblib backend is active."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import track
from threadpoolctl import ThreadpoolController

from clusterinf.errors import InputError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

BATCH = 10  # fixed, so that rounding in the shared matrix products does not depend on the number of workers


def check_jobs(n_jobs: Any) -> None:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a number of workers, or -1 for one on every core, not {n_jobs!r}.")


def run_plan(
    work: Callable[[Shared, Any], list[Outcome]],
    shared: Shared,
    plan: Sequence[Item] | Any,
    n_jobs: int | None,
    progress: bool | None,
) -> list[Outcome]:
    """`work(shared, batch)` for each batch of the plan's rows; it returns one outcome for each row.

    `n_jobs=None` uses every core. `progress=None` shows a bar only on a terminal.
    """
    batches = [plan[start : start + BATCH] for start in range(0, len(plan), BATCH)]
    console = Console(stderr=True, force_terminal=progress or None)
    with single_threaded_blas():
        parallel = Parallel(n_jobs=n_jobs or -1, prefer="threads", return_as="generator", batch_size=1)
        done = parallel(delayed(_run_batch)(work, shared, batch) for batch in batches)
        if console.is_terminal if progress is None else progress:
            done = track(done, "Resampling", len(batches), console=console, transient=True)
        return [outcome for outcomes in done for outcome in outcomes]


def single_threaded_blas() -> AbstractContextManager[Any]:
    """BLAS threads inside our own threads fight for the cores."""
    return _thread_pools().limit(limits=1, user_api="blas")


def _run_batch(work: Callable[[Shared, Any], list[Outcome]], shared: Shared, batch: Any) -> list[Outcome]:
    return work(shared, batch)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
