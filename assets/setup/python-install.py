"""Installs the third-party packages of a date around the linked checkouts. Its argument is the plan, as JSON.

Runs on Python 3.6 and later, in the environment that it fills.
"""
import contextlib, json, os, re, shutil, subprocess, sys, textwrap
from pathlib import Path

from lockstep_link import HOME, SITE, folder_of, load_projects, normalise, state_of

PLAN = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
SCRATCH = Path(sys.argv[1]).parent
PROJECTS = load_projects()
SIBLINGS = {project["name"] for project in PROJECTS if project["name"]}
UNREACHABLE = re.compile(r"Failed to (fetch|download):? `?http|error sending request|Request failed after")
NO_COMPILER = re.compile(r"""(command|execute|program:) ['"`]?[\w-]*(gcc|cc|g\+\+)['"`]?( failed)?: No such file|linker `cc` not found""")
NO_SUCH_PACKAGE = re.compile(r"Because ([\w.-]+)\S* was not found in the package registry")
IMPORTING_TEST = """
import pathlib, sys
def test_imports():
    loaded = pathlib.Path("loaded.txt").resolve()
    for name in {!r}:
        try:
            __import__(name)
        except BaseException:
            pass
    loaded.write_text(" ".join(sys.modules), encoding="utf-8")
"""
IMPORT_SECONDS = 120
WARNED = set()
# By name, each package that no index has, and how uv said so.
ABSENT = {}


class Refused(Exception):
    """These requirements cannot be installed together."""


def say(text):
    print(text, file=sys.stderr, flush=True)


def plain(output):
    """Without the signs with which uv draws its errors."""
    return [line for line in (re.sub(r"^[^ -~]+", "", each.strip()).strip() for each in output.splitlines()) if line]


def gist(output):
    """The sentence that says why. All the rest is in the log."""
    lines = [re.sub(r"^(error|cause|Caused by): ", "", line) for line in plain(output) if not line.startswith(("hint:", "help:", "warning:"))]
    because = re.search(r"Because (.*?)(,? we can conclude| and you require|\.$)", " ".join(lines))
    raised = [line for line in lines if re.match(r"[\w.]*(Error|Exception)\b.*: |.*\berror: ", line)]
    failed = [line for line in lines if line.startswith("Failed to ")]
    text = because.group(1) if because else ": ".join(failed[:1] + raised[-1:] or lines[-1:])
    return textwrap.shorten(text, 300, placeholder=" ...")


def warn(text, reason=""):
    """Once, and on one line, since that is what is kept with the verification."""
    if text not in WARNED:
        WARNED.add(text)
        say("\n".join(plain(reason) + ["lockstep: warning: " + text + (reason.strip() and ": " + gist(reason))]))


def run(*command):
    done = subprocess.run([str(word) for word in command], cwd=str(SCRATCH), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.returncode == 0, done.stdout.decode(errors="replace")


def name_of(requirement):
    return normalise(re.match(r"[\w.-]*", requirement).group(0))


def is_absent(requirement):
    """One with a marker or an address of its own may not be asked of the index at all."""
    return name_of(requirement) in ABSENT and not re.search(r"@|;(?! *python_version >= .0.$)", requirement)


def listing(name, lines):
    (SCRATCH / name).write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return SCRATCH / name


def uv(*arguments):
    ok, output = run("uv", "pip", *arguments, "--quiet", "--python", sys.executable)
    if not ok and NO_COMPILER.search(output) and not shutil.which("cc"):
        if run("sh", "-c", "apt-get update -qq && apt-get install -qq -y --no-install-recommends build-essential")[0]:
            return uv(*arguments)
    # Going on would leave out a package that is only unreachable for now.
    if not ok and UNREACHABLE.search(output) and " @ " not in output:
        sys.exit(output)
    if not ok:
        ABSENT.update((normalise(name), output) for name in NO_SUCH_PACKAGE.findall(output))
        raise Refused(output)


def install(requirements, date, pins=(), undated=(), into=()):
    """No sibling is installed, whoever asks for it. `pins` are preferred wherever the requirements allow them."""
    dates = []
    if date:
        later = dict.fromkeys(["setuptools", "wheel"], PLAN["toolsDate"])
        later.update(dict.fromkeys(undated, "2100-01-01"))
        dates = ["--exclude-newer", date] + ["--exclude-newer-package={}={}".format(*each) for each in later.items()]
    never = listing("overrides.txt", [name + ' ; python_version < "0"' for name in SIBLINGS])
    resolved = listing("resolved.txt", pins)
    uv("compile", listing("wanted.in", requirements), "--output-file", resolved, "--override", never, *dates)
    uv("install", "--no-deps", "--requirement", resolved, *into, *dates)


def has_dates():
    """A private index or a folder of wheels may not say when each file was published."""
    try:
        uv("compile", listing("wanted.in", ["pytest", "setuptools"]), "--no-deps", "--exclude-newer", "2100-01-01")
        return True
    except Refused:
        warn("the package index gives no dates, so today's third-party packages are used")
        return False


class Selection:
    """The requirements that have been installed together so far."""

    def __init__(self, date, required):
        self.date, self.required, self.accepted, self.undated, self.refusal = date, required, [], [], ""

    def accept(self, requirements, undated=()):
        # A pinned version may have no wheel for this Python.
        for pins in [PLAN["pins"], []] if PLAN["pins"] else [[]]:
            if any(map(is_absent, requirements)):
                break
            try:
                install(self.accepted + requirements, self.date, pins, self.undated + list(undated))
            except Refused as refusal:
                self.refusal = str(refusal)
                continue
            self.accepted += requirements
            self.undated += undated
            return True
        return False

    def add(self, requirements):
        """All at once where that works. Otherwise by halves, so that the earlier ones prevail."""
        if not requirements or self.accept(requirements):
            return
        if any(map(is_absent, requirements)):
            for requirement in filter(is_absent, requirements):
                self.give_up(requirement, ABSENT[name_of(requirement)])
            return self.add([each for each in requirements if not is_absent(each)])
        if len(requirements) == 1:
            return self.compromise(requirements[0])
        self.add(requirements[: len(requirements) // 2])
        self.add(requirements[len(requirements) // 2 :])

    def compromise(self, requirement):
        name, reason = name_of(requirement), self.refusal
        any_version = re.sub(r"^([\w.-]+\s*(\[.*?\])?)[^;@]*", r"\1", requirement)
        if self.accept([requirement], undated=[name]):
            warn("{} is installed from after the change's date".format(requirement), reason)
        elif any_version != requirement and self.accept([any_version]):
            warn("another version than {} is installed".format(requirement), reason)
        elif requirement in self.required and self.date:
            warn("today's third-party packages are used", reason)
            self.date = None
            self.add([requirement])
        else:
            self.give_up(requirement, reason)

    def give_up(self, requirement, reason):
        if requirement in self.required:
            sys.exit("{}\n{} cannot be installed".format("\n".join(plain(reason)), requirement))
        warn("{} cannot be installed, and is left out".format(requirement), reason)


def link(project, mode="link"):
    return run(sys.executable, "-m", "lockstep_link", project["key"], mode)


def install_backend(project, date):
    into = ["--compile-bytecode", "--target", HOME / "backends" / project["key"]]
    # The backend sees the environment too, where an early importlib_metadata would break setuptools.
    requirements = PLAN["projects"][project["key"]]["backend"] + ['importlib-metadata ; python_version < "3.8"']
    install(requirements, date, into=into)
    ok, output = link(project, "needs")
    needs = json.loads(output.strip().splitlines()[-1]) if ok and output.strip().endswith("]") else []
    if needs:
        install(requirements + needs, date, into=into)


def build(project, date):
    """Gives None, or why the backend could not link it."""
    say("building " + project["dir"])
    try:
        if not project["plain"]:
            install_backend(project, date)
    except Refused as refusal:
        return str(refusal)
    ok, output = link(project)
    return None if ok else output


def declared_by(project):
    """From the metadata that its backend wrote, as (requirement, is it for an extra). Only a backend can read setup.py."""
    plan = PLAN["projects"][project["key"]]
    files = [HOME / file for file in state_of(project)["files"] if file.endswith(".dist-info/METADATA")]
    text = files[0].read_text(encoding="utf-8").split("\n\n")[0] if files else ""
    for line in re.findall(r"^Requires-Dist: (.+)$", text, re.M):
        extras = re.findall(r"""extra\s*==\s*["'](.*?)["']""", line)
        if not extras or any(normalise(extra) in plan["extras"] for extra in extras):
            yield re.sub(r"""extra\s*==\s*["'].*?["']""", 'python_version >= "0"', line), bool(extras)


def install_requirements(unbuilt, date):
    """What the change itself declares comes first, since the metadata is that of the base."""
    required, wanted = list(PLAN["required"]), list(PLAN["wanted"])
    for project in reversed(PROJECTS):
        plan = PLAN["projects"][project["key"]]
        found = [(each, True) for each in plan["guessed"]] if project in unbuilt else declared_by(project)
        for requirement, optional in found:
            if name_of(requirement) not in SIBLINGS.union(plan["settled"]):
                (wanted if optional or " @ " in requirement else required).append(requirement)
    requirements = list(dict.fromkeys(required + wanted))
    say("installing {} requirements".format(len(requirements)))
    Selection(date, required).add(requirements)


def checkouts_bytecode():
    return {folder for project in PROJECTS for folder in folder_of(project).rglob("__pycache__")}


def loaded_packages():
    """Those that the projects' imports bring in, or else all. Under pytest, which meanwhile compiles its plugins in its own way."""
    packages = [entry for entry in SITE.iterdir() if entry.is_dir() or entry.suffix == ".py"]
    installed = {entry.stem for entry in packages}
    names = [name for name in PLAN["imports"] if name.split(".")[0] in installed]
    listing("test_imports.py", [IMPORTING_TEST.format(names)])
    listing("pytest.ini", ["[pytest]"])
    loaded, before = listing("loaded.txt", installed), checkouts_bytecode()
    with contextlib.suppress(subprocess.TimeoutExpired):
        subprocess.call([sys.executable, "-m", "pytest", "test_imports.py"], cwd=str(SCRATCH), timeout=IMPORT_SECONDS,
                        env=dict(os.environ, PYTHONDONTWRITEBYTECODE=""),
                        stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    for folder in checkouts_bytecode() - before:
        shutil.rmtree(str(folder))
    modules = set(loaded.read_text(encoding="utf-8").split())
    return [entry for entry in packages if entry.stem in modules]


def main():
    date = PLAN["date"] if has_dates() else None
    tools_date = date and PLAN["toolsDate"]
    unbuilt = [project for project in PROJECTS if build(project, tools_date)]
    install_requirements(unbuilt, date)
    # A setup.py may import its own package, and with it the packages that were missing until now.
    for project in list(unbuilt):
        failure = build(project, tools_date) and build(project, None)
        if not failure:
            unbuilt.remove(project)
        elif project["native"] or not link(project, "plain")[0]:
            sys.exit("{}\n{} cannot be built".format(failure, project["dir"]))
        else:
            warn("the build backend of {} failed, so its source is put on the path".format(project["dir"]), failure)
        install_requirements(unbuilt, date)
    say("compiling the installed packages")
    # Or every cell would compile what it imports.
    loaded = [SITE / "lockstep_link.py"] + loaded_packages()
    # Compiling can warn, and that would fail a test.
    run(sys.executable, "-m", "compileall", "-qq", "-j0", "-x", "/(tests?|locale)/", *([SITE] if PLAN["warningsFail"] else loaded))


main()
