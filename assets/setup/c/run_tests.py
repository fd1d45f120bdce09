"""Runs each test in a process of its own, so that one that hangs or crashes takes no other with it.

GoogleTest, Catch2 and CTest write their own JUnit files into the folder $REPORT. One is written here for any other test,
and for one that did not reach its end.
"""
import contextlib, os, re, signal, subprocess, tempfile, time
from pathlib import Path
from xml.etree import ElementTree

from build import state_of
from common import HEADERS, UNITS, is_binary
from systems import system_of

SECONDS = float(os.environ.get("LOCKSTEP_TEST_SECONDS") or 90)
LOAD_SECONDS = float(os.environ.get("LOCKSTEP_LOAD_SECONDS") or 2 * SECONDS)
ONLY = list(filter(None, os.environ.pop("LOCKSTEP_ONLY", "").split("\n")))
MAX_OUTPUT = 8000


def execute(command, test, seconds):
    """Gives the exit status, which is None when time ran out, and the output."""
    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen([str(word) for word in command], cwd=str(test.folder), env=dict(os.environ, **test.env),
                                       stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)
        except OSError as error:
            return 127, str(error)
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            status = None
            # CTest and Meson give their tests sessions of their own, and end them when asked to end.
            os.killpg(process.pid, signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(1)
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        output.seek(0)
        return status, output.read().decode("utf-8", "replace")


class GoogleTest:
    sign = re.compile(rb"GTEST_OUTPUT|gtest_list_tests|libgtest[\w.]*\.so")
    selects = re.compile(r"--gtest_(filter|also_run_disabled_tests|output)")

    @staticmethod
    def cases(ask):
        """Each as its class, its name, and the arguments that run it."""
        suite = ""
        for line in ask("--gtest_list_tests").splitlines():
            name = line.split("#")[0].strip()
            if re.match(r"\S+\.$", name) and not line.startswith(" "):
                suite = name[:-1]
            elif suite and line.startswith("  ") and "DISABLED_" not in suite + name:
                yield suite, name, ["--gtest_filter={}.{}".format(suite, name), "--gtest_output=xml:{report}"]


class Catch2:
    sign = re.compile(rb"Catch v|Catch2 v|libCatch2[\w.]*\.so")
    selects = re.compile(r"")

    @staticmethod
    def cases(ask):
        if "--list-test-names-only" in ask("--help"):
            names = [re.sub(r'^"(#.*)"$', r"\1", line) for line in ask("--list-test-names-only").splitlines()]
        else:
            listing = ask("--list-tests", "--reporter", "xml")
            names = [name.text for name in ElementTree.fromstring(listing).iter("Name")] if "<Name>" in listing else []
        for name in filter(None, names):
            yield None, name, [re.sub(r'([\\,\[\]*"~])', r"\\\1", name), "--reporter", "junit", "--out", "{report}"]


def framework_of(program):
    # libtool leaves a script in place of a program.
    binaries = [file for file in (program, program.parent / ".libs" / program.name) if is_binary(file)]
    content = binaries[0].read_bytes() if binaries else b""
    return next((each for each in (GoogleTest, Catch2) if each.sign.search(content)), None)


class Report:
    def __init__(self):
        self.folder, self.count, self.slowest = Path(os.environ["REPORT"]), 0, 0
        self.folder.mkdir()

    def next_file(self):
        self.count += 1
        return self.folder / "{:05}.xml".format(self.count)

    def add(self, group, name, outcome=None, text=""):
        suite = ElementTree.Element("testsuite")
        # A case with no class of its own repeats its name and states a status, as CTest's do.
        case = ElementTree.SubElement(suite, "testcase", name=name, classname=group or name,
                                      status="notrun" if outcome == "unbuilt" else "run")
        if outcome:
            detail = ElementTree.SubElement(case, "failure" if outcome == "failure" else "skipped")
            detail.text = re.sub(r"[\x00-\x08\x0b-\x1f]", "", text)
        ElementTree.ElementTree(suite).write(str(self.next_file()), encoding="utf-8")


def fault_of(status):
    if status is None:
        return "The test timed out after {:g} s".format(SECONDS)
    return "The test was ended by signal {}".format(-status) if status < 0 else "The test exited with status {}".format(status)


def is_asked_for(place):
    """An id begins with its test's class, or else its name. Only Catch2's report tells what follows `PROGRAM.` there."""
    start = place.split("::")[0]
    return not ONLY or any(each == start or (start.endswith(".") and each.startswith(start)) for each in ONLY)


def run_case(report, system, test, group, name, command):
    file = report.next_file()
    reports = any("{report}" in str(word) for word in command)
    command = [str(word).replace("{report}", str(file)) for word in command]
    start = time.monotonic()
    status, output = execute(command, test, SECONDS)
    report.slowest = max(report.slowest, time.monotonic() - start)
    if status != 0:
        print("{}: {}\n{}".format(name, fault_of(status), output[-MAX_OUTPUT:]), flush=True)
    try:
        cases = list(ElementTree.parse(str(file)).iter("testcase"))
    except (OSError, ElementTree.ParseError):
        cases = None
    explained = any(part.tag in ("failure", "error", "skipped") for case in cases or [] for part in case)
    if cases and (status == 0 or (explained and status is not None)):
        return
    with contextlib.suppress(OSError):
        file.unlink()
    if status == 0 and reports and cases is None:
        report.add(group, name, "failure", "The test ended its process\n" + output[-MAX_OUTPUT:])
    elif status == 77 or (status == 0 and system.was_skipped(test)):
        report.add(group, name, "skipped")
    elif status == 0:
        report.add(group, name)
    else:
        report.add(group, name, "failure", "{}\n{}".format(fault_of(status), output[-MAX_OUTPUT:]))


class Selection:
    """The tests that some files name, or that name one of those files."""

    def __init__(self, project, files, names):
        self.files = {str(project.checkout / file) for file in files}
        whole = [Path(file) for file in self.files if file.endswith(UNITS + HEADERS) and os.path.isfile(file)]
        self.text = "\n".join(names or [file.read_text(encoding="utf-8", errors="replace") for file in whole])

    def names(self, name):
        plain = re.sub(r"/\w+$", "", name) if " " not in name else name.split(" - ")[0]
        return re.search(r"(?<![A-Za-z0-9]){}(?![A-Za-z0-9])".format(re.escape(plain)), self.text) is not None

    def is_named_by(self, test):
        names = {Path(file).name for file in self.files}
        return any(Path(word).name in names for word in test.command)


def narrowed(items, is_wanted):
    return [item for item in items if is_wanted(item)] or items


def program_name(test):
    return Path(test.command[0]).name if test.command else None


def chosen_tests(tests, selection, programs):
    chosen = [test for test in tests if selection.is_named_by(test)]
    for program in programs:
        own = [test for test in tests if program_name(test) == program]
        chosen += own if own and framework_of(Path(own[0].command[0])) else narrowed(own, lambda test: selection.names(test.name))
    # A program that did not compile has no command.
    chosen += [test for test in tests if not test.command and (selection.names(test.name) or test.name in programs)]
    return [test for test in tests if test in chosen] if chosen or programs else tests


def run_program(report, system, test, framework, selection):
    command = test.command[:1] + [word for word in test.command[1:] if not framework.selects.match(word)]

    def ask(*arguments):
        return execute(command + list(arguments), test, LOAD_SECONDS)[1]

    cases = list(framework.cases(ask))
    if not cases:
        report.add(None, program_name(test), "unbuilt", "The program lists no test")
    for group, name, arguments in narrowed(cases, lambda case: selection.names(case[1])):
        if is_asked_for(group or program_name(test) + "."):
            run_case(report, system, test, group or program_name(test) + ".global", name, command + arguments)


def run_tests(project, files, names):
    """With no files, every test. Gives whether all could be compiled."""
    report = Report()
    if state_of(project).get("unusable") or not (project.work / "configured").exists():
        report.add(None, project.name, "unbuilt", "The project could not be configured")
        return False
    system, selection = system_of(project), Selection(project, files, names)
    programs = system.build_tests(selection.files)
    tests = list(system.tests())
    frameworks, done, unbuilt = {}, set(), []
    for test in chosen_tests(tests, selection, programs) if files else tests:
        program = Path(test.command[0]) if test.command else None
        if program and program not in frameworks:
            frameworks[program] = framework_of(program)
        framework = frameworks.get(program)
        if not system.has_program(test):
            unbuilt.append(test.name)
        elif not framework:
            if is_asked_for(test.name):
                run_case(report, system, test, None, test.name, test.launch)
        elif program not in done:
            done.add(program)
            run_program(report, system, test, framework, selection)
    if unbuilt:
        errors = [line for line in project.log.splitlines() if re.search(r": (fatal )?error: ", line)]
        report.add(None, "what did not compile", "unbuilt", "\n".join(errors[:20] + [", ".join(unbuilt[:20])]))
    elif report.count == 0:
        report.add(None, project.name, "unbuilt", "No test was found")
    print("lockstep: the slowest test took {:.2f} s".format(report.slowest))
    return not unbuilt
