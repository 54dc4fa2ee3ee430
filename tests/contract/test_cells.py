"""Every operation, in every domain, on every kind of input.

Each such cell agrees with its twin, or is a clear refusal that docs/reference/statistics.md shows.
"""

import itertools

import dask
import pandas as pd
import pytest
from support import page
from support.contract.cells import Cell, check, offered, works
from support.contract.domains import DOMAINS
from support.contract.kinds import KINDS, LONG_KINDS
from support.contract.operations import OPERATIONS

import ndreduce as nr


def check_all(domain, kind):
    for name in offered(domain) if kind else OPERATIONS:
        cell = Cell(name, domain, kind)
        try:
            check(cell)
        except BaseException as error:
            error.add_note(f"The cell is: {cell}")
            raise


def goes_to_an_older_host(domain, kind):
    """Some of these cells have no kernel, and the page shows what today's hosts make of them."""
    if domain not in ("function", "fuse"):
        return False
    if kind.has("Series", "DataFrame"):
        return pd.__version__.startswith("2.") and kind.has("dates", "complex")
    return dask.__version__.startswith("2024.") and kind.has("Dask") and kind.has("complex")


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("domain", DOMAINS)
def test_a_cell_is_right_or_clearly_refused(domain, kind, request):
    if goes_to_an_older_host(domain, kind):
        request.applymarker(pytest.mark.xfail(reason="that host's own warning or error differs"))
    check_all(domain, kind)


@pytest.mark.parametrize("kind", LONG_KINDS, ids=str)
@pytest.mark.parametrize("domain", [name for name in DOMAINS if name != "exponential"])
def test_across_tiles_chunks_and_threads(domain, kind):
    """No twin could repeat values as often as a long exponential window would have it."""
    nr.set_num_threads(3)
    check_all(domain, kind)


def test_the_page_shows_every_refusal():
    assert page.PAGE.read_text("utf-8") == page.page(), page.HOW_TO_WRITE


PROMISED = [
    ("percentile prod any all", "describe groups", ["plain", "gaps", "masked", "Dask"]),
    ("min max argmin argmax median", "moving", ["dates", "durations", "dates + gaps"]),
    ("sum mean std min max median", "reduce_window", ["masked", "Dask", "masked Dask"]),
    ("sum std first median mad rank regression", "rolling", ["masked", "Dask", "wide integers"]),
    ("sem", "describe groups Accumulator fuse", ["plain", "weights"]),
]


@pytest.mark.parametrize(("names", "domains", "kinds"), PROMISED)
def test_what_no_new_page_may_turn_into_a_refusal(names, domains, kinds):
    known = {str(kind): kind for kind in KINDS}
    for name, domain, kind in itertools.product(names.split(), domains.split(), kinds):
        assert works(Cell(name, domain, known[kind])), (name, domain, kind)


def test_no_public_statistic_lacks_a_cell():
    """Those whose results have other shapes, such as the matrices, have tests of their own."""
    others = {"covariance_matrix", "correlation_matrix", "select_and_scatter", "amin", "amax"}
    others |= {
        "histogram2d",
        "groupby",
        *("rankdata", "top_k", "sigma_clip", "ffill", "bfill", "interpolate"),
        *(name for name in nr.__all__ if name.endswith("_filter")),
        "build_info",
        "get_num_threads",
        "set_num_threads",
        *DOMAINS,
    }
    reached = {
        OPERATIONS[name].function_after(domain.prefix)
        for domain in DOMAINS.values()
        if domain.prefix is not None
        for name in offered(domain.name)
    }
    assert {name.removeprefix("nan") for name in nr.__all__} - others == reached
