"""Settings and fixtures. NDREDUCE_TEST_EXAMPLES=2000 makes the property tests search further."""

import logging
import os

import pytest
from hypothesis import HealthCheck, Phase, settings

pytest.register_assert_rewrite("support")

from support.host import GLIBC, SANITIZED  # noqa: E402
from support.memory.allocations import AllocationCounter  # noqa: E402
from support.planning import planned_afresh  # noqa: E402

import ndreduce as nr  # noqa: E402

settings.register_profile(
    "ndreduce",
    max_examples=int(os.environ.get("NDREDUCE_TEST_EXAMPLES", "60")),
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],  # a smaller seed is no simpler a case
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("ndreduce")


@pytest.fixture(autouse=True)
def default_threads():
    yield
    nr.set_num_threads(None)


@pytest.fixture(autouse=True)
def no_prepared_calls():
    with planned_afresh():
        yield


@pytest.fixture
def fallbacks(caplog):
    """A function that lists the reasons for which calls have gone to NumPy or a host."""
    caplog.set_level(logging.DEBUG, "ndreduce")
    return lambda: [
        each.getMessage().split(": ", 1)[1] for each in caplog.records if each.name == "ndreduce"
    ]


@pytest.fixture
def native_only(fallbacks):
    """Fails the test at the first call that goes to NumPy."""

    def refuse(record):
        pytest.fail(record.getMessage())

    logging.getLogger("ndreduce").addFilter(refuse)
    yield
    logging.getLogger("ndreduce").removeFilter(refuse)


@pytest.fixture(scope="session")
def count_allocations(tmp_path_factory):
    """`count_allocations(setup, expressions)` gives the calls to malloc and the peak of each."""
    if SANITIZED or not GLIBC:
        pytest.skip("the counter wraps glibc's allocator")
    return AllocationCounter(tmp_path_factory.mktemp("allocations"))
