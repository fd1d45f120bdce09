"""Fails setup unless each dependant of a library was compiled from the workspace's, and would load that one."""
import json, os, re, sys, tempfile
from pathlib import Path

from bindings import GENERATED, PARTS, compile_addon, refresh_copies
from build import LIBRARY, inline_functions
from common import HOME, WORKSPACE, files_under, is_binary, output_of, read_json, remove, warn

JOURNAL = HOME / "journal"


def watch(libraries):
    """From now on the compilers note what they read."""
    JOURNAL.mkdir()
    listed = {name: [str(path) for path in (WORKSPACE / name).rglob("*")] for name in libraries}
    (JOURNAL / "files.json").write_text(json.dumps(listed))


def mark_of(library):
    return "\n/* lockstep: from the checkout {} */\n".format(library).encode()


def mark(libraries):
    """Until the proof, their source ends in a comment, by which a copy that a binding's own build makes of it is known."""
    marked = []
    for name in libraries:
        for file in files_under(WORKSPACE / name):
            if file.suffix in PARTS and not file.is_symlink():
                marked.append([name, str(file)])
                file.write_bytes(file.read_bytes() + mark_of(name))
    (JOURNAL / "marked.json").write_text(json.dumps(marked))


def unmark():
    """A recipe or a build may have edited them since."""
    for name, path in read_json(JOURNAL / "marked.json", []):
        if Path(path).is_file():
            Path(path).write_bytes(Path(path).read_bytes().replace(mark_of(name), b""))


def is_marked(file, library):
    return file.is_file() and not file.is_symlink() and mark_of(library).strip() in file.read_bytes()


def compiles_generated_copy(link):
    name = link["library"]["name"]
    return any(is_in(file, [WORKSPACE / link["dependant"]]) and is_marked(file, name) for file in files_read(name))


def made_of_library(link):
    """Each copy that the dependant's build wrote, and all that it compiled since, which may hold one."""
    began = (JOURNAL / "marked.json").stat().st_mtime
    for file in files_under(WORKSPACE / link["dependant"]):
        is_compiled = file.suffix in (".o", ".lo", ".la") or LIBRARY.match(file.name)
        if "node_modules" not in file.parts and not file.is_symlink():
            if (is_compiled and file.stat().st_mtime >= began) or is_marked(file, link["library"]["name"]):
                yield str(file.relative_to(WORKSPACE))


def files_read(but_for):
    """By every compile that was not part of that repository's own build."""
    found = set()
    for place in JOURNAL.glob("*.place"):
        builder, folder = place.read_text().splitlines()
        rule = place.with_suffix("")
        if builder != but_for and rule.exists():
            words = re.findall(r"(?:\\ |\S)+", rule.read_text(errors="replace").replace("\\\n", " "))
            found.update(os.path.join(folder, word.replace("\\ ", " ")) for word in words if not word.endswith(":"))
    return {Path(os.path.realpath(file)) for file in found}


def ask_of_binaries(tool, folders):
    binaries = [file for folder in folders for file in files_under(folder) if file.suffix != ".o" and is_binary(file)]
    return output_of(["sh", "-c", tool + ' "$@"', "sh", *binaries[:500]], WORKSPACE) if binaries else ""


def loaded_by(folders):
    """The shared libraries that the binaries in these folders get, by name."""
    found = re.findall(r"^\s*(\S+) => (/\S+)", ask_of_binaries("ldd", folders), re.M)
    return {(name, Path(os.path.realpath(path))) for name, path in found}


def lacks_inline_function(link):
    """An extension links without one, and then cannot be loaded."""
    missing = set(ask_of_binaries("nm -Du", [WORKSPACE / link["dependant"]]).split())
    return bool(missing and missing & inline_functions([link["dependant"], link["library"]["name"]]))


def is_in(file, folders):
    return any(folder == file or folder in file.parents for folder in folders)


def faults_of(link):
    dependant, library = WORKSPACE / link["dependant"], link["library"]
    prefix = HOME / "projects" / library["name"] / "prefix"
    copy = HOME / "projects" / dependant.name / "work"
    held = [root / path for path in link["held"] for root in (dependant, copy / "source")]
    places = [WORKSPACE / library["name"], prefix, *held]
    read = files_read(library["name"])
    foreign = [file for file in read if not is_in(file, [WORKSPACE]) or is_in(file, [HOME.parent / "toolchains"])]
    for file in foreign:
        if any(str(file).endswith("/include/" + header) for header in link["headers"]):
            yield "{} is compiled with {}, not with the checkout {}".format(dependant.name, file, library["name"])
    own = {file.name.split(".")[0] for file in files_under(prefix) if LIBRARY.match(file.name)} | set(link["libraries"])
    for name, file in loaded_by([dependant, copy]):
        if name.split(".")[0] in own and not is_in(file, places):
            yield "{} loads {}, not the one of the checkout {}".format(dependant.name, file, library["name"])

    if any(is_in(file, places) for file in read) or compiles_generated_copy(link):
        print("{} is compiled with the checkout {}".format(dependant.name, library["name"]))
    elif link["byName"] and any(".so" in file.suffixes or file.suffix == ".dylib" for file in files_under(prefix)):
        print("{} finds the shared library of the checkout {} first".format(dependant.name, library["name"]))
    elif link["isNew"]:
        print("{} does not use {} before the change".format(dependant.name, library["name"]))
    elif any(is_in(file, [dependant, copy]) for file in read) and not link["byName"]:
        yield "{} was compiled without any file of the checkout {}".format(dependant.name, library["name"])
    else:
        warn("setup compiled nothing of {}, so it is not proved that it uses the checkout {}".format(dependant.name, library["name"]))


def prove(links):
    for name in {link["dependant"] for link in links}:
        compile_addon(WORKSPACE / name)
    faults = sorted({fault for link in links for fault in faults_of(link)})
    if any(lacks_inline_function(link) for link in links):
        (HOME / "optimise").touch()
    generated = {file for link in links if compiles_generated_copy(link) for file in made_of_library(link)}
    GENERATED.write_text(json.dumps(sorted(generated)))
    unmark()
    # A binding may have built the library inside the library's own checkout, where it would be stale in every cell.
    for name, before in read_json(JOURNAL / "files.json").items():
        for path in set((WORKSPACE / name).rglob("*")) - set(map(Path, before)):
            if ".git" not in path.parts:
                remove(path)
    remove(JOURNAL)
    for link in links:
        with tempfile.TemporaryDirectory() as scratch:
            refresh_copies(Path(scratch), link["library"])
    if faults:
        sys.exit("\n".join(faults))
