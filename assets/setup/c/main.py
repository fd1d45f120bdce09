"""lockstep-c build REPO [TEST-FILE...]          build it, if need be without those, and install it where its siblings look
lockstep-c test REPO [FILE... [-- NAME...]]   run its tests, or those in these files, and report into $REPORT
lockstep-c refresh REPO                       make ready to compile a binding, as standard input describes
"""
import json, sys

from bindings import refresh
from build import build, prepare
from common import Project
from proof import mark, prove, watch
from run_tests import run_tests


def main(command="", *words):
    if command == "build":
        sys.exit(0 if build(Project(words[0]), words[1:]) else 1)
    elif command == "test":
        end = words.index("--") if "--" in words else len(words)
        sys.exit(0 if run_tests(Project(words[0]), words[1:end], words[end + 1:]) else 1)
    elif command == "refresh":
        sys.exit(0 if refresh(words[0], json.load(sys.stdin)) else 1)
    elif command == "prepare":
        prepare(*words)
    elif command == "watch":
        watch(words)
    elif command == "mark":
        mark(words)
    elif command == "prove":
        prove(json.load(sys.stdin))
    else:
        sys.exit(__doc__)


main(*sys.argv[1:])
