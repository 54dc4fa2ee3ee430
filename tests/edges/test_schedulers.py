"""Every function on Dask, under each setting that changes its graph or how its tasks arrive."""

from pathlib import Path

import dask
import dask.array as da
import pytest
from support.containers.everywhere import CALLS, VALUES, check
from support.containers.lazy import Sending
from support.processes import run_python


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("size", ["64 B", "128 MiB"])
def test_tasks_that_are_sent_to_workers(name, size):
    with dask.config.set({"array.chunk-size": size}):
        check(name, "floats", scheduler=Sending())


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("kind", VALUES)
def test_unknown_chunk_sizes_work_or_name_the_remedy(name, kind):
    def hiding(axis):
        return lambda x: x[*[slice(None)] * axis, da.ones(6, chunks=x.chunks[axis], dtype=bool)]

    for axis in (0, 1):
        check(name, kind, hiding(axis), may_refuse="compute_chunk_sizes")


def test_query_planning():
    if not Path(da.__file__).with_name("_array_expr").exists():
        pytest.skip("this Dask has no query planning of its own")
    code = """
        import dask

        dask.config.set({"array.query-planning": True})
        from support.containers.everywhere import check_all

        check_all()
    """
    run_python(code)
