"""The pytest plug-in, which chooses the hosts' tests and judges each by the known differences."""

import re
import tomllib

import numpy as np
import pytest
from _pytest.runner import runtestprotocol
from rerouting import Rerouting

NEVER = ("network", "db", "clipboard")  # the hosts' marks for tests that reach outside the process
COMMONEST = 20  # fallbacks, which -v lists


class Verdicts:
    def __init__(self, differences):
        entries = tomllib.loads(differences.read_text()).get("difference", [])
        self.reasons = {test: entry["reason"] for entry in entries for test in entry["tests"]}
        self.patterns = {x: re.compile(re.escape(x).replace(r"\*", ".*")) for x in self.reasons}
        self.rerouting, self.patch = Rerouting(), pytest.MonkeyPatch()
        self.tests_on_kernels = 0
        self.faults = []

    def pytest_configure(self):
        self.rerouting.install(self.patch)

    def pytest_unconfigure(self):
        self.patch.undo()

    @pytest.hookimpl(tryfirst=True)  # before -k drops any
    def pytest_collection_modifyitems(self, config, items):
        allowed = tuple(config.getini("testpaths"))
        items[:] = [
            item
            for item in items
            if item.nodeid.startswith(allowed) and not any(map(item.get_closest_marker, NEVER))
        ]
        files = {item.nodeid.partition("::")[0] for item in items}
        whole = files - {
            argument.partition("::")[0] for argument in config.args if "::" in argument
        }
        for test, pattern in self.patterns.items():
            file = test.partition("::")[0]
            is_due = file in whole or not (config.rootpath / file).is_file()
            if is_due and not any(pattern.fullmatch(item.nodeid) for item in items):
                self.faults.append(f"{test} is listed as a difference, but there is no such test")

    def pytest_runtest_protocol(self, item, nextitem):
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        before = self.rerouting.kernel_calls
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
        self.tests_on_kernels += self.rerouting.kernel_calls > before
        self.judge(item, nextitem, reports)
        for report in reports:
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self):
        """Some tests compare the last digits of results for random values."""
        np.random.seed(0)

    def judge(self, item, nextitem, reports):
        """A known difference becomes an expected failure, and a failure of the host's a skip."""
        listed = (test for test, pattern in self.patterns.items() if pattern.fullmatch(item.nodeid))
        reason = self.reasons.get(next(listed, None))
        failures = [report for report in reports if report.failed]
        if failures and self.fails_without_ndreduce(item, nextitem):
            for report in failures:
                report.outcome = "skipped"
                report.longrepr = (str(item.path), item.location[1], "fails without ndreduce too")
                report.is_hosts_own = True
        elif reason and failures:
            for report in failures:
                report.outcome, report.wasxfail = "skipped", reason
                report.is_known = True
        elif reason and all(report.passed for report in reports):
            reports[1].outcome = "failed"
            reports[1].longrepr = f"It passes, but is listed as a difference: {reason}"

    def fails_without_ndreduce(self, item, nextitem):
        self.rerouting.is_on = False
        try:
            return any(each.failed for each in runtestprotocol(item, log=False, nextitem=nextitem))
        finally:
            self.rerouting.is_on = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report):
        if hasattr(report, "is_hosts_own"):
            return "failing without ndreduce too", "h", "FAILS WITHOUT NDREDUCE"
        return ("known to differ", "d", "DIFFERS") if hasattr(report, "is_known") else None

    def pytest_sessionfinish(self, session):
        if not (self.rerouting.kernel_calls or session.config.option.collectonly):
            self.faults.append("no call reached a kernel")
        if self.faults and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter, config):
        fallbacks, write = self.rerouting.fallbacks, terminalreporter.write_line
        for message, count in fallbacks.most_common(COMMONEST * (config.get_verbosity() + 1)):
            write(f"{count:7} {message}")
        write(
            f"{self.rerouting.kernel_calls} calls in {self.tests_on_kernels} tests reached a "
            f"kernel, and {fallbacks.total()} calls went to the host."
        )
        for fault in self.faults:
            write(f"FAILED: {fault}", red=True)
