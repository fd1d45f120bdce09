"""Fails unless each project's modules are found in its checkout, and no released copy of one is installed."""
import importlib.util, os, sys

from lockstep_link import HOME, SITE, folder_of, load_projects, normalise, state_of


def origin_of(module):
    try:
        return os.path.realpath(importlib.util.find_spec(module).origin)
    except (AttributeError, ImportError, TypeError, ValueError):
        return ""


def faults_of(project):
    origins = {module: origin_of(module) for module in project["modules"]}
    linked = [module for module in origins if origins[module].startswith(str(folder_of(project).resolve()) + os.sep)]
    print("{} provides: {}".format(project["dir"], ", ".join(linked) or "no module that was foreseen"))
    for module, origin in origins.items():
        # Other folders may be no part of what the project ships.
        if module not in linked and (origin.startswith(str(SITE.resolve())) or normalise(module) == project["name"]):
            yield "{} is loaded from {}, not from {}".format(module, origin or "nowhere", project["dir"])
    own = {os.path.normpath(str(HOME / file)) for file in state_of(project)["files"]}
    for metadata in SITE.glob("*.dist-info/METADATA"):
        if normalise(metadata.parent.name.split("-")[0]) == project["name"] and str(metadata) not in own:
            yield "a released copy of {} is installed: {}".format(project["name"], metadata.parent)
    for packages in [SITE, *HOME.glob("backends/*")]:
        for copy in (copy for module in linked for copy in packages.glob("*/_vendor/" + module)):
            print("lockstep: warning: an agent can read a copy of {} in {}".format(project["dir"], copy), file=sys.stderr)


sys.exit("\n".join(fault for project in load_projects() for fault in faults_of(project)) or 0)
