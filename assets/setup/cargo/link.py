"""Keeps a view of the repositories in which crates depend on one another's checkouts, whatever their versions.

Its manifests are rewritten, its lock files are its own, and everything else is a link to the checkout.
"""
import json
import os
import re
import shutil

import manifest

TOOLS = os.path.dirname(os.path.abspath(__file__))
WORKSPACE = os.path.dirname(os.path.dirname(TOOLS))
VIEW = os.path.join(TOOLS, 'linked')
SECTIONS = ['dependencies', 'dev-dependencies', 'build-dependencies', 'dev_dependencies', 'build_dependencies']
SOURCE_KEYS = ['version', 'git', 'rev', 'branch', 'tag', 'registry', 'path']


def read(path):
    with open(path, encoding='utf-8', errors='replace') as file:
        return file.read()


def write(path, text):
    """An unchanged file keeps its time, so that nothing is rebuilt."""
    if os.path.exists(path) and read(path) == text:
        return
    os.makedirs(os.path.dirname(path), exist_ok=True)
    partial = '%s.%d' % (path, os.getpid())
    with open(partial, 'w', encoding='utf-8') as file:
        file.write(text)
    os.replace(partial, path)


def settings():
    return json.loads(read(os.path.join(TOOLS, 'settings.json')))


def manifest_texts(repos):
    """By folder, from the workspace."""
    texts = {}
    for repo in repos:
        for folder, folders, files in os.walk(os.path.join(WORKSPACE, repo)):
            folders[:] = [] if 'CACHEDIR.TAG' in files else [name for name in folders if name not in ('.git', 'node_modules')]
            if 'Cargo.toml' in files:
                texts[os.path.relpath(folder, WORKSPACE)] = read(os.path.join(folder, 'Cargo.toml'))
    return texts


def parse_all(texts):
    """One that does not parse is left for Cargo to complain of."""
    parsed = {}
    for folder, text in texts.items():
        try:
            parsed[folder] = manifest.loads(text)
        except ValueError:
            pass
    return parsed


def repo_of(folder):
    return folder.split('/')[0]


def ancestors(folder):
    while folder:
        yield folder
        folder = os.path.dirname(folder)


def series(version):
    """The part of a version within which releases are compatible."""
    found = re.search(r'(0\.)*\d+', str(version))
    return found and found.group()


def lay_over(table, addition):
    for key, value in addition.items():
        if isinstance(value, dict) and key in SECTIONS:
            table.setdefault(key, {}).update(value)
        elif isinstance(value, dict):
            lay_over(table.setdefault(key, {}), value)
        elif key == 'test':
            names = [target.get('name') for target in value]
            table[key] = [target for target in table.get(key, []) if target.get('name') not in names] + value


def crates_for(repo, manifests, config):
    """The folder of each crate that this repository takes from a checkout."""
    found = {manifests[folder].get('package', {}).get('name'): folder for folder in sorted(manifests, key=len, reverse=True)
             if repo_of(folder) in config['links'][repo] and not re.search(config['notForOthers'], folder.partition('/')[2])}
    # A crate that one cell lacks must not come from the registry there.
    crates = dict(config['crates'], **{name: folder for name, folder in found.items() if name})
    return {name: folder for name, folder in crates.items() if repo_of(folder) in config['links'][repo]}


def link_dependencies(table, crates, manifests, root):
    for key, written in table.items():
        details = written if isinstance(written, dict) else {'version': written}
        folder = crates.get(details.get('package', key))
        if not folder or 'workspace' in details:
            continue
        # An alias for another series, as in a test of compatibility, means that release.
        version = manifests.get(folder, {}).get('package', {}).get('version')
        if details.get('package', key) != key and re.search(r'\d$|old|prev|legacy|compat', key) and \
                series(details.get('version', version)) != series(version):
            continue
        table[key] = {name: value for name, value in details.items() if name not in SOURCE_KEYS}
        table[key]['path'] = os.path.join(root, folder)


def link(manifests, config, root):
    """Rewrites the manifests in place, for a view at `root`."""
    by_repo = {repo: crates_for(repo, manifests, config) for repo in config['links']}
    for folder, table in manifests.items():
        crates = by_repo[repo_of(folder)]
        for holder in [table, table.get('workspace', {})] + list(table.get('target', {}).values()):
            for section in SECTIONS:
                link_dependencies(holder.get(section, {}), crates, manifests, root)
        # In a crate's folder, a command then means that crate.
        if 'package' in table:
            table.get('workspace', {}).pop('default-members', None)
        for patches in table.get('patch', {}).values():
            for key in [key for key in patches if patches[key].get('package', key) in crates]:
                del patches[key]
        # For third-party crates that depend on a sibling. Only a workspace's root may say so.
        if folder in config['roots']:
            used = {name: crate for name, crate in crates.items() if crate in manifests and name in config['crates']}
            if used and 'replace' not in table:
                patches = table.setdefault('patch', {}).setdefault('crates-io', {})
                patches.update({name: {'path': os.path.join(root, crate)} for name, crate in used.items()})
            if config['roots'][folder] is not None and 'workspace' in table:
                members = [member for member in config['roots'][folder] if member in manifests]
                table['workspace']['members'] = [os.path.relpath(member, folder) for member in members]
                table['workspace'].pop('default-members', None)


def mirror(folder, own_folders):
    source, target = os.path.join(WORKSPACE, folder), os.path.join(VIEW, folder)
    if os.path.islink(target):
        os.remove(target)
    os.makedirs(target, exist_ok=True)
    names = set(os.listdir(source)) - {'Cargo.toml', 'Cargo.lock', '.git'}
    for name in set(os.listdir(target)) - names - {'Cargo.lock'}:
        stale = os.path.join(target, name)
        if os.path.islink(stale) or (name == 'Cargo.toml' and not os.path.exists(os.path.join(source, name))):
            os.remove(stale)
        elif os.path.exists(os.path.join(stale, 'Cargo.toml')):
            shutil.rmtree(stale)
    for name in names:
        entry = os.path.join(target, name)
        if os.path.join(folder, name) in own_folders or os.path.islink(entry):
            continue
        if os.path.isdir(entry):
            shutil.rmtree(entry)
        elif os.path.exists(entry):
            os.remove(entry)
        os.symlink(os.path.join(source, name), entry)


def refresh(for_tests, unused):
    """`for_tests` holds, by folder, what the hidden tests need of a manifest, and `unused` what they do not."""
    config = settings()
    texts = manifest_texts(config['links'])
    manifests = parse_all(texts)
    for folder, addition in for_tests.items():
        if folder in manifests:
            lay_over(manifests[folder], manifest.loads(addition))
    for folder, names in unused.items():
        for name in names:
            manifests.get(folder, {}).get('dev-dependencies', {}).pop(name, None)
    link(manifests, config, VIEW)
    own_folders = {above for folder in texts for above in ancestors(folder)}
    for folder in sorted(own_folders):
        mirror(folder, own_folders)
    for folder, text in texts.items():
        write(os.path.join(VIEW, folder, 'Cargo.toml'), manifest.dumps(manifests[folder]) if folder in manifests else text)
    return manifests
