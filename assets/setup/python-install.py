"""Installs the third-party packages of a date around the linked checkouts. Its argument is the plan, as JSON.

Runs on Python 3.6 and later, in the environment that it fills.
"""
import json, os, re, shutil, subprocess, sys
from pathlib import Path

from lockstep_link import HOME, folder_of, load_projects, normalise, state_of

PLAN = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
SCRATCH = Path(sys.argv[1]).parent
PROJECTS = load_projects()
SIBLINGS = {project["name"] for project in PROJECTS if project["name"]}
UNREACHABLE = re.compile(r"Failed to (fetch|download):? `?http|error sending request|Request failed after")
NO_COMPILER = re.compile(r"""(command|execute|program:) ['"`]?[\w-]*(gcc|cc|g\+\+)['"`]?( failed)?: No such file|linker `cc` not found""")


class Refused(Exception):
    """These requirements cannot be installed together."""


def warn(text):
    print("lockstep: warning: " + text, file=sys.stderr, flush=True)


def run(*command):
    done = subprocess.run([str(word) for word in command], cwd=str(SCRATCH), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.returncode == 0, done.stdout.decode(errors="replace")


def name_of(requirement):
    return normalise(re.match(r"[\w.-]*", requirement).group(0))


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


def install_what_fits(required, wanted, date):
    """All at once where that works. Otherwise one by one, the most important first, each given the least leeway."""
    for pins in (PLAN["pins"], []):
        try:
            return install(required + wanted, date, pins)
        except Refused as refusal:
            print(refusal, flush=True)
    accepted, undated = [], []
    for requirement in required + wanted:
        name = name_of(requirement)
        bare = re.sub(r"^([\w.-]+\s*(\[.*?\])?)[^;@]*", r"\1", requirement)
        choices = [(requirement, []), (requirement, [name]), (bare, []), (bare, [name])]
        # Where two repositories disagree, the one that came first has already chosen.
        if any(name_of(each) == name for each in accepted):
            choices = [(requirement, []), (bare, [])]
        for choice, later in choices:
            try:
                install(accepted + [choice], date, undated=undated + later)
            except Refused as refusal:
                reason = str(refusal)
                continue
            accepted.append(choice)
            undated += later
            if choice != requirement or later:
                warn("{} cannot be had as of the change's date, so another version is used".format(requirement))
            break
        else:
            if requirement in required:
                sys.exit("{}\n{} cannot be installed".format(reason, requirement))
            warn("{} cannot be installed, and is left out:\n{}".format(requirement, reason[-1000:]))


def link(project, mode="link"):
    return run(sys.executable, "-m", "lockstep_link", project["key"], mode)


def install_backend(project, date):
    into = ["--target", HOME / "backends" / project["key"]]
    requirements = PLAN["projects"][project["key"]]["backend"]
    install(requirements, date, into=into)
    ok, output = link(project, "needs")
    needs = json.loads(output.strip().splitlines()[-1]) if ok and output.strip().endswith("]") else []
    if needs:
        install(requirements + needs, date, into=into)


def build(project, date):
    """Gives None, or why the backend could not link it."""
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


def requirements_of(unbuilt):
    """What the change itself declares comes first, since the metadata is that of the base."""
    required, wanted = list(PLAN["required"]), list(PLAN["wanted"])
    for project in reversed(PROJECTS):
        plan = PLAN["projects"][project["key"]]
        found = [(each, True) for each in plan["guessed"]] if project in unbuilt else declared_by(project)
        for requirement, optional in found:
            if name_of(requirement) not in SIBLINGS.union(plan["settled"]):
                (wanted if optional or " @ " in requirement else required).append(requirement)
    return list(dict.fromkeys(required)), list(dict.fromkeys(wanted))


def main():
    date = PLAN["date"] if has_dates() else None
    tools_date = date and PLAN["toolsDate"]
    unbuilt = [project for project in PROJECTS if build(project, tools_date)]
    install_what_fits(*requirements_of(unbuilt), date)
    # A setup.py may import its own package, and with it the packages that were missing until now.
    for project in list(unbuilt):
        failure = build(project, tools_date) and build(project, None)
        if not failure:
            unbuilt.remove(project)
        elif project["native"] or not link(project, "plain")[0]:
            sys.exit("{}\n{} cannot be built".format(failure, project["dir"]))
        else:
            warn("the build backend of {} failed, so its source is put on the path:\n{}".format(project["dir"], failure[-1000:]))
        install_what_fits(*requirements_of(unbuilt), date)


main()
