"""Fails unless a crate takes these siblings from their checkouts. Reads `cargo metadata`."""
import json
import os
import sys

import link


def main(folder, *siblings):
    metadata = json.loads(sys.stdin.buffer.read().decode())
    folders = {package['id']: os.path.relpath(os.path.dirname(package['manifest_path']), link.VIEW) for package in metadata['packages']}
    node = next(node for node in metadata['resolve']['nodes'] if folders[node['id']] == folder)
    missing = set(siblings) - {folders[dependency] for dependency in node['dependencies']}
    if missing:
        raise SystemExit('%s does not load the checkout of %s' % (folder, ', '.join(sorted(missing))))


main(*sys.argv[1:])
