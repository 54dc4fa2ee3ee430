"""How far a property test searches. NDREDUCE_TEST_EXAMPLES sets the usual number of examples."""

from hypothesis import settings


def examples(share):
    """Settings with that share of the usual number, and at least one."""
    return settings(max_examples=max(round(share * settings().max_examples), 1))
