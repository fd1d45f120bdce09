"""Builds a project from an empty folder, so that nothing can be stale. The compiler's cache makes that quick."""
import json, os, re, shlex, shutil, sys
from pathlib import Path

from common import HEADERS, HOME, UNITS, WORKSPACE, Project, copy_checkout, digest_of, files_under, is_binary, read_json, remove, warn
from systems import SIDE_NAME, TEST_NAME, system_of

LIBRARY = re.compile(r"lib.*\.(a|so(\.\d+)*|dylib)$")
# A private header of such a name would hide the system's.
STANDARD = re.compile(r"(std\w+|assert|ctype|endian|errno|error|features|inttypes|limits|math|memory|signal|strings?|time|unistd)\.h$")


def state_of(project):
    return read_json(project.home / "state.json", {})


def build(project, hidden_tests=(), in_setup=False):
    """Whether it built. It does nothing if neither the project nor a sibling that it uses has changed."""
    state = state_of(project)
    if state.get("unusable"):
        return True
    inputs = digest_of([WORKSPACE / name for name in [project.name, *project.settings["siblings"]]])
    if state.get("built") == inputs:
        serve(project, True)
        return True
    built = from_scratch(project, in_setup)
    if not built and in_setup and project.settings["wished"]:
        built = with_fewer_wishes(project)
    tested, untested = project.settings["options"], project.settings["withoutTests"]
    if not built and in_setup and project.settings["installs"] and tested != untested:
        project.change_settings(options=untested)
        built = from_scratch(project, in_setup)
        if built:
            warn("{} builds only without its tests, so they are not run".format(project.name))
        else:
            project.change_settings(options=tested)
    if not built and needs_optimisation(project):
        (HOME / "optimise").touch()
        built = from_scratch(project, in_setup)
    state["built"] = built and inputs
    if not built and hidden_tests and project.settings["installs"]:
        project = with_base_tests(project, hidden_tests)
        built = from_scratch(project, False)
    if in_setup:
        state["installed"] = [str(file.relative_to(project.prefix)) for file in files_under(project.prefix)]
    elif not built:
        block(project, state.get("installed", []))
    (project.home / "state.json").write_text(json.dumps(state))
    serve(project, built)
    return built


def with_fewer_wishes(project):
    """Builds without one of the options that a client's scripts give, or else without any."""
    wished = project.settings["wished"]
    for dropped in [[option] for option in wished if len(wished) > 1] + [wished]:
        project.change_settings(wished=[option for option in wished if option not in dropped])
        built = from_scratch(project, True)
        if built:
            break
    warn("{} does not build with {}, so that is left out".format(project.name, " ".join(dropped)))
    return built


def with_base_tests(project, hidden_tests):
    """A hidden test that does not compile must not take the product from its siblings: they would seem to need its patch."""
    print("Building {} again, with its tests as they were before the change".format(project.name), flush=True)
    other = Project(project.name)
    other.origin, other.work = project.home / "product-source", project.home / "product"
    copy_checkout(project.checkout, other.origin)
    for name in hidden_tests:
        before, file = project.home / "base" / name, other.origin / name
        remove(file)
        if before.is_file():
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(str(before), str(file))
    return other


def serve(project, built):
    """Leaves a server's programs where its clients' tests get them. One that is not installed is taken from the build."""
    served = project.settings.get("served")
    if not served:
        return
    folder = Path(served["dir"].replace("$WORKSPACE", str(WORKSPACE)))
    remove(folder)
    folder.mkdir(parents=True)
    installed = [*project.prefix.glob("bin/*"), *project.prefix.glob("sbin/*")]
    made = [file for file in files_under(project.work) if file.name in served["programs"] and is_binary(file)]
    for file in installed + made if built else []:
        if not (folder / file.name).exists():
            (folder / file.name).symlink_to(file)


def from_scratch(project, in_setup):
    for folder in (project.work, project.prefix):
        remove(folder)
    (project.prefix / "bin").mkdir(parents=True)
    system = system_of(project)
    if not system.configure(in_setup):
        return False
    (project.work / "configured").touch()
    if not system.compile():
        return False
    if project.settings["installs"] and not system.install():
        install_plainly(project, system)
    return True


def needs_optimisation(project):
    """A function that is only `inline` has no symbol without it, and some assembly does not compile."""
    if (HOME / "optimise").exists():
        return False
    if re.search(r"impossible constraint|must be an? (\S+ )?immediate|without optimization", project.log):
        return True
    missing = set(re.findall(r"undefined reference to .(\w+)'", project.log))
    return bool(missing and missing & inline_functions([project.name, *project.settings["siblings"]]))


def inline_functions(repos):
    sources = [file for name in repos for file in files_under(WORKSPACE / name) if file.suffix in HEADERS + UNITS and file.is_file()]
    return {name for file in sources for name in re.findall(r"^inline\b[^(;]*?(\w+)\s*\(", file.read_text(errors="replace"), re.M)}


def install_plainly(project, system):
    """For a project that cannot install itself: the programs and libraries that it made, and its headers."""
    def place(file, target):
        target.parent.mkdir(parents=True, exist_ok=True)
        if not os.path.lexists(str(target)):
            shutil.copy(str(file), str(target))

    for file in files_under(system.folder):
        path = str(file.relative_to(system.folder))
        if not file.is_file() or TEST_NAME.search(path) or SIDE_NAME.search(path) or "CMakeFiles" in path or "meson-" in path:
            continue
        if LIBRARY.match(file.name):
            place(file, project.prefix / "lib" / file.name)
        elif file.suffix != ".so" and is_binary(file) and os.access(str(file), os.X_OK):
            place(file, project.prefix / "bin" / file.name)
    for root in (system.source, system.folder):
        public = root / "include"
        for header in files_under(public) if public.is_dir() else [*root.glob("*"), *root.glob("src/*")]:
            if header.suffix in HEADERS and header.is_file() and not STANDARD.match(header.name):
                place(header, project.prefix / "include" / (header.relative_to(public) if public.is_dir() else header.name))


def block(project, installed):
    """After a failed build, no copy that the machine has may be found in place of what is missing."""
    message = "{} did not build".format(project.name)
    for name in installed:
        file = project.prefix / name
        is_program = name.startswith(("bin/", "sbin/"))
        if is_program or file.suffix in HEADERS or LIBRARY.match(file.name):
            file.parent.mkdir(parents=True, exist_ok=True)
            remove(file)
            script = "#!/bin/sh\necho {} >&2\nexit 1\n".format(shlex.quote(message))
            file.write_text(script if is_program else "#error {}\n".format(message))
            file.chmod(0o755)


def write_git(project):
    """A checkout has plain tags or none, and its copy no history, so a build that asks for its version is told."""
    tools, git = project.home / "tools", shutil.which("git")
    tools.mkdir(parents=True, exist_ok=True)
    if project.settings.get("described"):
        lines = ["#!/bin/sh", 'case " $* " in *" describe "*) echo {} && exit ;; esac'.format(shlex.quote(project.settings["described"])),
                 'exec {} "$@"'.format(shlex.quote(git or "false"))]
        (tools / "git").write_text("\n".join(lines) + "\n")
        (tools / "git").chmod(0o755)


def prepare(name, *test_files):
    """Builds the base and these of its tests, which fills the cache."""
    project = Project(name)
    write_git(project)
    if project.settings["installs"]:
        copy_checkout(project.checkout, project.home / "base")
    if build(project, in_setup=True):
        if test_files:
            system_of(project).build_tests({str(project.checkout / file) for file in test_files})
    elif project.settings["siblings"]:
        warn("{} does not build before the change".format(name))
    elif project.settings["installs"]:
        sys.exit("{} does not build before the change".format(name))
    else:
        warn("{} does not build by itself here, so its own tests are not run".format(name))
        (project.home / "state.json").write_text(json.dumps({"unusable": True}))
