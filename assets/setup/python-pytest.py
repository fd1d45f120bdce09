"""Runs pytest 2.8 or later, and writes JUnit XML to $REPORT test by test, so that a hang or a crash loses little.

    run_pytest.py --addopts=OPTIONS FILE...
"""
import contextlib, os, re, signal, sys
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest

TEST_SECONDS = 300
RUNNER_FRAME = re.compile(r'  File ".*-packages/(_pytest|pluggy)/.*\n(    .*\n)*')
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def clean(text):
    return NOT_XML.sub(lambda match: ascii(match.group(0))[1:-1], text)


def give_up(*_):
    pytest.fail("This test ran for more than {} seconds.".format(TEST_SECONDS))


class Report:
    def __init__(self, stream):
        self.stream, self.start, self.pid, self.results = stream, os.getcwd(), os.getpid(), {}

    def write(self, node_id, verdict):
        file, _, name = node_id.partition("::")
        path, bracket, parameters = name.partition("[")
        name = path.replace("::()", "").replace("::", " > ") + bracket + parameters
        file = os.path.relpath(os.path.join(self.root, file), self.start)
        # A test that forks would otherwise be reported by both processes.
        if os.getpid() == self.pid:
            self.stream.write(clean("<testcase file={} name={}>{}</testcase>\n".format(quoteattr(file), quoteattr(name), verdict)))
            self.stream.flush()

    def verdict(self, report, stage):
        text = RUNNER_FRAME.sub("", str(report.longrepr or ""))
        text = text if len(text) < 20000 else text[:10000] + text[-10000:]
        if report.failed:
            return "<failure message={}>{}</failure>".format(quoteattr(stage), escape(text))
        if report.skipped:
            return '<skipped type="pytest.xfail"/>' if hasattr(report, "wasxfail") else "<skipped/>"
        return ""

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config):
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        settings = {"maxfail": 0, "continue_on_collection_errors": True, "hypothesis_seed": "0", "randomly_seed": 0}
        for name, value in settings.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self):
        # Hypothesis fails a test that is slow, as any test is on a busy machine. Old versions lack these settings.
        with contextlib.suppress(Exception):
            from hypothesis import HealthCheck, settings

            checks = [*settings.default.suppress_health_check, HealthCheck.too_slow]
            settings.register_profile("lockstep", settings(deadline=None, suppress_health_check=checks))
            settings.load_profile("lockstep")

    def pytest_collectreport(self, report):
        if report.failed:
            self.write(report.nodeid, self.verdict(report, "collection failure"))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self):
        signal.signal(signal.SIGALRM, give_up)
        signal.alarm(TEST_SECONDS)
        yield
        signal.alarm(0)

    def pytest_runtest_logreport(self, report):
        stage = "failed on setup with an error" if report.when == "setup" else ""
        # A skipped subtest does not make its test a skipped one.
        if report.failed or not hasattr(report, "context"):
            self.results.setdefault(report.nodeid, []).append((report.when, self.verdict(report, stage)))
        if report.when == "teardown":
            stages, verdicts = zip(*self.results.pop(report.nodeid))
            self.write(report.nodeid, "".join(verdicts) or ("" if "call" in stages else "<skipped/>"))


def without_plugins(names):
    """Options that keep these distributions' plugins from loading, but for one that another distribution requires."""
    def normal(name):
        return re.sub(r"[-_.]+", "-", name).lower()

    def read(folder, file):
        return (folder / file).read_text(encoding="utf-8", errors="replace") if (folder / file).exists() else ""

    folders = [folder for entry in sys.path[1:] for folder in Path(entry).glob("*.dist-info")] if names else []
    required = {normal(name) for folder in folders for name in re.findall(r"^Requires-Dist: ([\w.-]+)(?!.*extra)", read(folder, "METADATA"), re.M)}
    for folder in folders:
        if normal(folder.name.split("-")[0]) in set(names) - required:
            section = read(folder, "entry_points.txt").partition("[pytest11]")[2].split("\n[")[0]
            for name in re.findall(r"^\s*(\S+?)\s*=", section, re.M):
                yield from ["-p", "no:" + name]


def main(addopts, *arguments):
    # As under `python -m pytest`, but only now, so that no file of the checkout can stand in for pytest.
    sys.path[0] = os.getcwd()
    # Its own styles of traceback parse the source of every frame, which can take longer than the tests.
    options = ["--tb=native", "-q"] + ([] if pytest.__version__.startswith("2.") else ["--override-ini=" + addopts[2:]])
    options += without_plugins(os.environ.get("LOCKSTEP_WITHOUT_PLUGINS", "").split())
    # One file that is missing would stop them all.
    files = [file for file in arguments if os.path.exists(file)]
    if not files:
        sys.exit("None of the test files exists.")
    with open(os.environ["REPORT"], "w", encoding="utf-8") as stream:
        stream.write("<testsuite>\n")
        stream.flush()
        status = pytest.main(files + options, plugins=[Report(stream)])
        # Other statuses mean that pytest itself gave up.
        if status in (0, 1, 5):
            stream.write("</testsuite>\n")
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
