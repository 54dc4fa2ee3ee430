"""Prepared calls skip the Python that plans them, and with it whatever a test has patched there."""

from contextlib import ExitStack, contextmanager

from ndreduce._native import forget_calls


@contextmanager
def planned_afresh(*patches):
    """No call is prepared on the way in or on the way out."""
    with ExitStack() as stack:
        for patch in patches:
            stack.enter_context(patch)
        forget_calls()
        stack.callback(forget_calls)
        yield
