"""Runs pytest 2.8 or later, and writes JUnit XML to $REPORT test by test.

A test that hangs or ends its process fails, and a new process goes on with the others.

    run_pytest.py --addopts=OPTIONS FILE...
"""
import contextlib, json, os, re, select, signal, sys, time
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest

TEST_SECONDS = float(os.environ.get("LOCKSTEP_TEST_SECONDS") or 90)
LOAD_SECONDS = float(os.environ.get("LOCKSTEP_LOAD_SECONDS") or 2 * TEST_SECONDS)
# For a test to give way to the alarm, and for a process that has finished to exit.
GRACE_SECONDS = 2
MAX_RESTARTS = 20
TIMED_OUT = "This test timed out: it ran for more than {:g} seconds."
RUNNER_FRAME = re.compile(r'  File ".*-packages/(_pytest|pluggy)/.*\n(    .*\n)*')
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def clean(text):
    return NOT_XML.sub(lambda match: ascii(match.group(0))[1:-1], text)


def failure(stage, text):
    return "<failure message={}>{}</failure>".format(quoteattr(stage), escape(text))


def entry(file, name, verdict):
    return clean("<testcase file={} name={}>{}</testcase>\n".format(quoteattr(file), quoteattr(name), verdict))


class Report:
    """The plugin. It tells `supervisor` of each stage as it begins, and leaves out the tests in `done`."""

    def __init__(self, stream, supervisor, done):
        self.stream, self.supervisor, self.done = stream, supervisor, done
        self.start, self.pid, self.results = os.getcwd(), os.getpid(), {}

    def send(self, stream, text):
        # A test that forks would otherwise be reported by both processes.
        if os.getpid() == self.pid:
            stream.write(text)
            stream.flush()

    def announce(self, stage, node_id=None):
        place = self.place_of(node_id) if node_id else (None, None)
        self.send(self.supervisor, json.dumps([stage, node_id, *place]) + "\n")

    def write(self, node_id, verdict):
        self.send(self.stream, entry(*self.place_of(node_id), verdict))

    def place_of(self, node_id):
        file, _, name = node_id.partition("::")
        path, bracket, parameters = name.partition("[")
        name = path.replace("::()", "").replace("::", " > ") + bracket + parameters
        return os.path.relpath(os.path.join(self.root, file), self.start), name

    def verdict(self, report, stage):
        text = RUNNER_FRAME.sub("", str(report.longrepr or ""))
        text = text if len(text) < 20000 else text[:10000] + text[-10000:]
        if report.failed:
            return failure(stage, text)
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

    def pytest_collectstart(self, collector):
        if isinstance(collector, pytest.Module):
            self.announce("collect", collector.nodeid)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        self.announce("between")
        items[:] = [item for item in items if item.nodeid not in self.done]

    def pytest_runtest_logstart(self, nodeid):
        self.announce("setup", nodeid)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item):
        # An alarm shows where the test hung, and keeps the process for the tests that follow.
        def give_up(*_):
            # It has failed even if it catches the exception.
            self.results.setdefault(item.nodeid, []).append(("call", failure("", TIMED_OUT.format(TEST_SECONDS))))
            pytest.fail(TIMED_OUT.format(TEST_SECONDS))

        self.announce("call", item.nodeid)
        signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, TEST_SECONDS)
        yield
        signal.setitimer(signal.ITIMER_REAL, 0)
        self.announce("teardown", item.nodeid)

    def pytest_runtest_logreport(self, report):
        stage = "failed on setup with an error" if report.when == "setup" else ""
        # A skipped subtest does not make its test a skipped one.
        if report.failed or not hasattr(report, "context"):
            self.results.setdefault(report.nodeid, []).append((report.when, self.verdict(report, stage)))
        if report.when == "teardown":
            stages, verdicts = zip(*self.results.pop(report.nodeid))
            self.write(report.nodeid, "".join(verdicts) or ("" if "call" in stages else "<skipped/>"))
            self.announce("between")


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


def watch(pid, pipe, done, times):
    """Waits for pytest, and kills it if a stage takes too long. Gives its last stage, and why it ended there."""
    last, since, unread = ["start", None, None, None], time.monotonic(), b""
    while True:
        ended, status = os.waitpid(pid, os.WNOHANG)
        while select.select([pipe], [], [], 0 if ended else 0.05)[0]:
            *lines, unread = (unread + os.read(pipe, 65536)).split(b"\n")
            for line in lines:
                if last[0] == "call":
                    times.append(time.monotonic() - since)
                last, since = json.loads(line.decode()), time.monotonic()
                if last[0] == "setup":
                    done.add(last[1])
        if ended:
            how = signal.Signals(os.WTERMSIG(status)).name if os.WIFSIGNALED(status) else "status {}".format(os.WEXITSTATUS(status))
            return last, "The process ended with {} before this test did.".format(how)
        limit = {"call": TEST_SECONDS, "finished": 0}.get(last[0], LOAD_SECONDS)
        if time.monotonic() - since > limit + GRACE_SECONDS:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            return last, TIMED_OUT.format(limit)


def run_once(arguments, stream, done, times):
    reading, writing = os.pipe()
    pid = os.fork()
    if pid == 0:
        report = Report(stream, open(writing, "w"), frozenset(done))
        status = int(pytest.main(arguments, plugins=[report]))
        report.send(report.supervisor, json.dumps(["finished", status, None, None]) + "\n")
        sys.exit(status)
    try:
        return watch(pid, reading, done, times)
    finally:
        os.close(reading)
        os.close(writing)


def run(files, options, stream, times):
    """Gives pytest's status, or None if it did not get to its end."""
    done = set()
    for _ in range(MAX_RESTARTS):
        (stage, status, file, name), why = run_once(files + options, stream, done, times)
        if stage == "finished":
            return status
        if file is None:
            print("pytest, between tests:", why, file=sys.stderr)
            return None
        before_the_body = {"collect": "collection failure", "setup": "failed on setup with an error"}
        stream.write(entry(file, name, failure(before_the_body.get(stage, ""), why)))
        stream.flush()
        if stage == "collect":
            files = [other for other in files if os.path.normpath(other) != file]
            if not files:
                return 1
    return None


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
    only, times = os.environ.pop("LOCKSTEP_ONLY", "").split("\n"), [0]
    if set(only) <= set(files):
        files = [file for file in files if file in only]
    with open(os.environ["REPORT"], "a", encoding="utf-8") as stream:
        stream.write("<testsuite>\n")
        stream.flush()
        status = run(files, options, stream, times)
        # Other statuses mean that pytest itself gave up.
        if status in (0, 1, 5):
            stream.write("</testsuite>\n")
    print("\nlockstep: the slowest test took {:.2f} s".format(max(times)))
    return 1 if status is None else status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
