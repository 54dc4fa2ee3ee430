"""Every operation, in every domain, on every kind of input.

Each such cell agrees with its twin, or is a clear refusal that docs/statistics.md shows.
"""

import pytest
from support.cells import Cell, check, offered
from support.domains import DOMAINS
from support.kinds import KINDS, LONG_KINDS
from support.operations import OPERATIONS

import ndreduce as nr


def check_all(domain, kind):
    for name in offered(domain) if kind else OPERATIONS:
        cell = Cell(name, domain, kind)
        try:
            check(cell)
        except BaseException as error:
            error.add_note(f"The cell is: {cell}")
            raise


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("domain", DOMAINS)
def test_a_cell_is_right_or_clearly_refused(domain, kind):
    check_all(domain, kind)


@pytest.mark.parametrize("kind", LONG_KINDS, ids=str)
@pytest.mark.parametrize("domain", [name for name in DOMAINS if name != "exponential"])
def test_across_tiles_chunks_and_threads(domain, kind):
    """No twin could repeat values as often as a long exponential window would have it."""
    nr.set_num_threads(3)
    check_all(domain, kind)
