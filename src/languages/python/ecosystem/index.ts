import path from 'node:path/posix';
import { commandLine } from '../../../common/shell-words.ts';
import type { Suite } from '../../../instance/manifest.ts';
import { C_COMPILER } from '../../shared/c-compiler.ts';
import { type Change, type Ecosystem, type Plan, type RepoChange, TOOLS } from '../../shared/ecosystem.ts';
import { listedRun } from './listed.ts';
import { pythonManifests } from './manifest.ts';
import { foreignPlugins, needsOf } from './needs.ts';
import { pythonPrograms } from './programs.ts';
import { hasCExtension, hasRustExtension, type Project, projectsOf } from './project.ts';
import { isPythonTest, pytestCommand, runsOf, testModules } from './pytest.ts';
import { footprintOf, relatedTests } from './related.ts';
import { keyOf, proofScript, setupScript } from './setup.ts';
import { byListedTests } from './version-gates.ts';
import { pythonsFor, pythonToolchain, uvToolchain } from './versions.ts';

const VENV = `${TOOLS}/python/venv`;

export const python: Ecosystem = {
  ...pythonManifests,
  requires: (repo) => (projectsOf([repo]).some(({ head }) => hasRustExtension(head)) ? ['cargo'] : []),
  isTest: isPythonTest,
  programs: pythonPrograms,
  plan,
};

function plan(own: readonly RepoChange[], change: Change): Plan {
  const projects = projectsOf(own);
  const minors = byListedTests(pythonsFor(projects, change.date), own);
  const [minor = 11] = minors;
  const { files, notes } = chooseTests(projects, change);
  const builds = own.map((repo) => {
    const links = projects.filter((project) => project.repo === repo).map(keyOf);
    // Isolated, since the checkout's own modules must not shadow those that the build uses.
    return [repo.name, links.map((key) => commandLine(['python', '-I', '-m', 'lockstep_link', key])).join('\n')];
  });
  return {
    image: `python:3.${minor}-${minor > 6 ? 'bookworm' : 'bullseye'}`,
    toolchains: [
      pythonToolchain(minors),
      uvToolchain(minors),
      ...(projects.some(({ head }) => hasCExtension(head)) ? [C_COMPILER] : []),
    ],
    env: { VIRTUAL_ENV: VENV, LANG: 'C.UTF-8' },
    path: [`${VENV}/bin`],
    setup: setupScript(projects, needsOf(projects, files), minor, change.date),
    linkProof: proofScript(),
    builds: Object.fromEntries(builds),
    suites: [...files].flatMap(([project, list]) =>
      runsOf(project.head, list).map((run) => suiteOf(project, run, foreignPlugins(project, files))),
    ),
    notes,
  };
}

function chooseTests(projects: readonly Project[], change: Change): { files: Map<Project, string[]>; notes: string[] } {
  const footprint = footprintOf(projects);
  const files = new Map<Project, string[]>();
  const notes: string[] = [];
  for (const project of projects) {
    const chosen =
      change.tests === 'all' ? { files: testModules(project), leftOut: 0 } : relatedTests(project, footprint);
    const all = [...new Set([...chosen.files, ...listedIn(project).files])];
    if (all.length > 0) files.set(project, all);
    if (chosen.leftOut > 0) {
      notes.push(
        `${project.dir}: ${chosen.leftOut} less closely related test files are not run; --tests all runs them`,
      );
    }
  }
  return { files, notes };
}

function listedIn({ repo, head, tests }: Project): { files: string[]; options: string[] } {
  const own = new Map(tests.map((file) => [path.join(head.dir, file), file]));
  const { files, options } = listedRun(repo, (file) => own.has(file));
  return { files: files.flatMap((file) => own.get(file) ?? []), options };
}

function suiteOf(project: Project, files: readonly string[], without: readonly string[]): Suite {
  const { repo, dir, head } = project;
  // Settings often leave out the tests that need a server, by their marks.
  const options = [...listedIn(project).options, ...(repo.isClient ? ['-m', ''] : [])];
  return { name: dir, dir, run: pytestCommand(head, files, without, options), format: 'junit' };
}
