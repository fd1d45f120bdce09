"""Makes a checkout what this environment imports, by the project's own build backend and without network.

    lockstep_link.py PROJECT         link it again, if its files have changed
    lockstep_link.py PROJECT needs   print what else the backend needs

Runs on Python 3.6 and later.
"""
import configparser, contextlib, hashlib, importlib, json, os, re, shutil, subprocess, sys, sysconfig, tempfile, zipfile
from pathlib import Path

HOME = Path(os.environ["WORKSPACE"], ".lockstep", "python")
SITE = Path(sysconfig.get_path("purelib"))
BIN = Path(sys.executable).parent
# A checkout has no tags, so the tools that read them are told the version.
VERSION_VARIABLES = ["SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "PBR_VERSION",
                     "POETRY_DYNAMIC_VERSIONING_BYPASS", "UV_DYNAMIC_VERSIONING_BYPASS"]
NOT_BUILT = {".git", "__pycache__", "node_modules", "test", "tests", "docs"}
SCRIPT = "#!{python}\nimport sys\nfrom {module} import {name}\nif __name__ == '__main__':\n    sys.exit({call}())\n"


def normalise(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def load_projects():
    return json.loads((HOME / "projects.json").read_text(encoding="utf-8"))


def folder_of(project):
    return Path(os.environ["WORKSPACE"], project["dir"])


def state_of(project):
    """What the last link left: its files, the fingerprint of its source, and whether it did without the backend."""
    file = HOME / (project["key"] + ".json")
    return json.loads(file.read_text()) if file.exists() else {"files": [], "plain": project["plain"]}


def fingerprint(folder):
    digest = hashlib.sha256()
    for parent, folders, files in os.walk(str(folder)):
        folders[:] = sorted(f for f in folders if f not in NOT_BUILT)
        for file in sorted(Path(parent, name) for name in files):
            if file.is_file():
                digest.update(os.fsencode(str(file.relative_to(folder))) + b"\0" + file.read_bytes())
    return digest.hexdigest()


def load_backend(project):
    """The one that the checkout names now, since a patch can change it."""
    manifest = Path("pyproject.toml")
    text = manifest.read_text(encoding="utf-8") if manifest.exists() else ""
    named = re.search(r"""^\s*build-backend\s*=\s*["'](.+?)["']""", text, re.M)
    module, _, attribute = (named.group(1) if named else "setuptools.build_meta:__legacy__").partition(":")
    tools = HOME / "backends" / project["key"]
    sys.path[:0] = [os.path.abspath(folder) for folder in project["backendPath"]] + [str(tools)]
    os.environ["PYTHONPATH"] = str(tools)
    os.environ["PATH"] = os.pathsep.join([str(tools / "bin"), str(BIN), os.environ["PATH"]])
    os.environ.update(dict.fromkeys(VERSION_VARIABLES, project["version"]))
    os.environ.setdefault("MATURIN_PEP517_ARGS", "--profile dev")
    os.environ.setdefault("SETUPTOOLS_RUST_CARGO_PROFILE", "dev")
    backend = importlib.import_module(module)
    return getattr(backend, attribute) if attribute else backend


def add_path_file(project, staging):
    roots = [str(folder_of(project) / root) for root in project["roots"]]
    (staging / ("lockstep-" + project["key"] + ".pth")).write_text("\n".join(roots) + "\n", encoding="utf-8")


def stage_with_backend(project, staging):
    backend = load_backend(project)
    if hasattr(backend, "build_editable"):
        with tempfile.TemporaryDirectory() as out, zipfile.ZipFile(os.path.join(out, backend.build_editable(out))) as wheel:
            wheel.extractall(str(staging))
        return
    # A backend from before editable wheels.
    backend.prepare_metadata_for_build_wheel(str(staging))
    if project["native"] and Path("setup.py").exists():
        # build_ext links the project's own `libraries`, but does not build them.
        subprocess.check_call([sys.executable, "setup.py", "build_clib", "build_ext", "--inplace"])
    add_path_file(project, staging)


def stage_plainly(project, staging):
    add_path_file(project, staging)
    if project["name"]:
        info = staging / "{}-{}.dist-info".format(project["name"].replace("-", "_"), project["version"])
        info.mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".format(**project))


def drop_pytest_plugins(staging):
    """One that a patch adds would load by itself, and could rewrite outcomes."""
    for declared in staging.glob("*.dist-info/entry_points.txt"):
        declared.write_bytes(re.sub(rb"(?ms)^\[pytest11\].*?(?=^\[|\Z)", b"", declared.read_bytes()))


def install(staging):
    """Moves an unpacked wheel into the environment, and gives the paths that it now owns."""
    placed = []
    for script in staging.glob("*.data/scripts/*"):
        placed.append(write_script(script.name, re.sub(b"^#!pythonw?", b"#!" + os.fsencode(sys.executable), script.read_bytes())))
    for declared in staging.glob("*.dist-info/entry_points.txt"):
        points = configparser.ConfigParser(delimiters="=", interpolation=None, strict=False)
        points.optionxform = str
        points.read(str(declared), encoding="utf-8")
        for command, target in points.items("console_scripts") if points.has_section("console_scripts") else []:
            module, _, call = (part.strip() for part in target.split("[")[0].partition(":"))
            text = SCRIPT.format(python=sys.executable, module=module, name=call.split(".")[0], call=call)
            placed.append(write_script(command, text.encode()))
    for file in [file for file in staging.rglob("*") if file.is_file()]:
        target = SITE / re.sub(r"^[^/]+\.data/(pure|plat)lib/", "", str(file.relative_to(staging)))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(str(file), str(target))
        placed.append(target)
    return [os.path.relpath(str(path), str(HOME)) for path in placed]


def write_script(name, content):
    (BIN / name).write_bytes(content)
    (BIN / name).chmod(0o755)
    return BIN / name


def uninstall(files):
    for file in files:
        with contextlib.suppress(OSError):
            (HOME / file).unlink()
            os.removedirs(str((HOME / file).parent))


def relax_sibling_ranges(projects):
    """pkg_resources refuses a sibling outside the declared range, and its release often came after the change."""
    siblings = {project["name"] for project in projects}
    requirement = re.compile(rb"^(Requires-Dist: ([\w.-]+) ?(?:\[.*?\])?)[^;\n]*", re.M)
    for file in SITE.glob("*.dist-info/METADATA"):
        text = file.read_bytes()
        relaxed = requirement.sub(lambda m: m.group(1) if normalise(m.group(2).decode()) in siblings else m.group(0), text)
        if relaxed != text:
            file.write_bytes(relaxed)


@contextlib.contextmanager
def inside(project):
    """Afterwards removes the metadata that setuptools leaves in the source, which would shadow later links."""
    os.chdir(str(folder_of(project)))
    find = lambda: {info for root in project["roots"] + ["."] for info in Path(root).glob("*.egg-info")}
    before = find()
    try:
        yield
    finally:
        for info in find() - before:
            shutil.rmtree(str(info))


def extensions_in(project):
    found = folder_of(project).rglob("*.so") if project["native"] else []
    return {os.path.relpath(str(file), str(HOME)) for file in found}


def link(project, plain=False):
    state, folder = state_of(project), folder_of(project)
    # Compiled code also depends on what lies outside its folder.
    if not folder.is_dir() or (not project["native"] and state.get("source") == fingerprint(folder)):
        return
    plain = plain or state["plain"]
    declared = any((folder / name).exists() for name in ("pyproject.toml", "setup.py", "setup.cfg"))
    if project["native"]:
        # A compile that fails must not leave the extension of another state to be tested.
        uninstall(state["files"] + state.get("extensions", []))
    shipped = extensions_in(project)
    with inside(project), tempfile.TemporaryDirectory() as staging:
        (stage_with_backend if declared and not plain else stage_plainly)(project, Path(staging))
        if not project["plugin"]:
            drop_pytest_plugins(Path(staging))
        uninstall(state["files"])
        files = install(Path(staging))
    state = {"files": files, "plain": plain, "extensions": sorted(extensions_in(project) - shipped),
             "source": None if project["native"] else fingerprint(folder)}
    (HOME / (project["key"] + ".json")).write_text(json.dumps(state))


def print_needs(project):
    with inside(project):
        backend = load_backend(project)
        kind = "editable" if hasattr(backend, "build_editable") else "wheel"
        print("\n" + json.dumps(getattr(backend, "get_requires_for_build_" + kind, list)()))


def main(key, mode="link"):
    sys.dont_write_bytecode = True
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    projects = load_projects()
    project = next(project for project in projects if project["key"] == key)
    if mode == "needs":
        return print_needs(project)
    link(project, plain=mode == "plain")
    relax_sibling_ranges(projects)


if __name__ == "__main__":
    main(*sys.argv[1:])
