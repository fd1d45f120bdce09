"""Runs the tests in this folder. With a file name, also writes JUnit XML there."""

import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree


def each_test(suite):
    for item in suite:
        yield from each_test(item) if isinstance(item, unittest.TestSuite) else [item]


suite = unittest.defaultTestLoader.discover(str(Path(__file__).parent))
tests = list(each_test(suite))
report = ElementTree.Element("testsuite")
for test in tests:
    result = test.run(unittest.TestResult())
    owner, name = test.id().rsplit(".", 1)
    imported = not owner.startswith("unittest.loader.")
    case = ElementTree.SubElement(report, "testcase", classname=owner if imported else "", name=name)
    for _, trace in result.failures + result.errors:
        print(test.id(), trace, sep="\n")
        raised = next(line for line in trace.splitlines() if not line.startswith(("Traceback", " ")))
        message = raised if imported else "collection failure"
        ElementTree.SubElement(case, "failure" if imported else "error", message=message).text = trace
    for _, reason in result.skipped:
        ElementTree.SubElement(case, "skipped", message=reason)

if len(sys.argv) > 1:
    ElementTree.ElementTree(report).write(sys.argv[1], encoding="utf-8")
passed = sum(len(case) == 0 for case in report)
print(f"{passed} of {len(tests)} passed")
sys.exit(passed != len(tests))
