"""`cargo`, run in the linked view of the repository."""
import fcntl
import json
import os
import sys

import link

# The rest, such as fmt and add, edit the checkout or need no dependency.
BUILDING = 'b bench build c check clean clippy d doc fetch metadata pkgid r run rustc rustdoc t test tree'.split()


def in_view(path):
    relative = os.path.relpath(os.path.abspath(path), link.WORKSPACE)
    return os.path.join(link.VIEW, relative) if os.path.exists(os.path.join(link.VIEW, link.repo_of(relative), '')) and \
        not relative.startswith('.') else path


def existing_features(wanted, table):
    """A feature that the change adds is not there in every cell."""
    optional = [name for name, details in table.get('dependencies', {}).items() if isinstance(details, dict) and 'optional' in details]
    return [name for name in wanted if name in table.get('features', {}) or name in optional]


def main(arguments):
    config = link.settings()
    end = arguments.index('--') if '--' in arguments else len(arguments)
    own, passed_on = [word for word in arguments[:end] if not word.startswith('+')], arguments[end:]
    words = [word for before, word in zip([''] + own, own) if word[:1] != '-' and before not in ('--config', '--color', '-Z')]
    if words and words[0] in BUILDING:
        folder = os.path.relpath(os.getcwd(), link.WORKSPACE)
        # Features to turn on, and after a minus, development dependencies to leave out.
        choice = os.environ.pop('LOCKSTEP_CARGO_CHOICE', '').split()
        unused = {folder: [word[1:] for word in choice if word[0] == '-']}
        with open(os.path.join(link.TOOLS, 'lock'), 'w') as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            manifests = link.refresh(json.loads(os.environ.pop('LOCKSTEP_CARGO_TESTS', '{}')), unused)
        own = [part for word in own for part in (word.split('=', 1) if word.startswith('--manifest-path=') else [word])]
        own = [in_view(word) if before == '--manifest-path' else word for before, word in zip([''] + own, own)]
        own = [word for word in own if word not in ('--locked', '--frozen')]
        features = existing_features(choice, manifests.get(folder, {}))
        own += ['--features', ' '.join(features)] if features else []
        os.chdir(in_view(os.getcwd()))
    if os.environ.pop('LOCKSTEP_CARGO_WATCHED', ''):
        with open(os.path.join(link.TOOLS, 'host')) as host:
            os.environ['CARGO_TARGET_{}_RUNNER'.format(host.read().strip().upper().replace('-', '_'))] = 'lockstep-run-tests'
    # Past rustup, which would fetch whatever toolchain a repository names.
    os.environ['PATH'] = config['bin'] + os.pathsep + os.environ['PATH']
    os.environ['CARGO'] = cargo = os.path.join(config['bin'], 'cargo')
    os.execv(cargo, [cargo] + own + passed_on)


main(sys.argv[1:])
