"""Fails unless each project's modules are found in its checkout, and no released copy of one is installed."""
import importlib.util, os, sys

from lockstep_link import HOME, SITE, folder_of, load_projects, normalise, state_of

projects = load_projects()
faults = []
for project in projects:
    folder = os.path.realpath(str(folder_of(project))) + os.sep
    places = {}
    for module in project["modules"]:
        try:
            places[module] = importlib.util.find_spec(module).origin
        except (AttributeError, ImportError, ValueError):
            continue
    inside = [module for module, place in places.items() if os.path.realpath(place or "/").startswith(folder)]
    own = {os.path.normpath(str(HOME / file)) for file in state_of(project)["files"]}
    for module, place in places.items():
        if module not in inside and (place or "").startswith(str(SITE)):
            faults.append("{} is loaded from {}, not from {}".format(module, place, project["dir"]))
    if project["modules"] and not inside:
        faults.append("none of {} is loaded from {}".format(", ".join(project["modules"]), project["dir"]))
    for info in SITE.glob("*.dist-info/METADATA"):
        if normalise(info.parent.name.split("-")[0]) == project["name"] and str(info) not in own:
            faults.append("a released copy of {} is installed: {}".format(project["name"], info.parent))
    if inside:
        print("{}: loaded from {}".format(", ".join(inside), project["dir"]))
sys.exit("\n".join(faults) or 0)
