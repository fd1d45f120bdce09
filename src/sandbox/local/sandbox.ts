import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { InfrastructureError } from '../../instance/errors.ts';
import type { Instance } from '../../instance/instance.ts';
import { memoryBytes } from '../../instance/manifest.ts';
import { cachedFolder, makeScratch } from '../../store/cache.ts';
import { keyOf, randomId, removeTree } from '../../store/files.ts';
import type {
  Environment,
  EnvironmentSpec,
  PrepareOptions,
  Sandbox,
  Session,
  SessionOptions,
  SetupStep,
} from '../sandbox.ts';
import { SCRATCH, WORKSPACE } from '../session.ts';
import { runSetupStep, setupStepOf } from '../setup.ts';
import { bareEnvironment } from './bare.ts';
import {
  bubblewrapArguments,
  type Etc,
  HOME,
  type Isolation,
  MEMORY_FOLDERS,
  probeIsolation,
  writeEtc,
} from './bubblewrap.ts';
import { findProgram, type HostView, viewArguments, viewOfHost } from './host-view.ts';
import type { PipeFolder } from './pipes.ts';
import { startShell } from './process.ts';
import { hostNames, whyServicesNeedDocker } from './service-host.ts';
import { LocalSession, type Place } from './session.ts';
import { copyTree, mountArguments, type Storage } from './storage.ts';

interface Layer {
  key: string;
  /** Fills the new folder with what the step starts from. */
  seed(dir: string): Promise<void>;
  step: SetupStep | undefined;
}

/** What every session of one instance shares. */
interface Site {
  instance: Instance;
  view: string[];
  etc: Etc;
}

/** The host's toolchains, inside bubblewrap where that works. */
export class LocalSandbox implements Sandbox {
  readonly kind = 'local';
  readonly isolation: Isolation;
  private readonly cacheDir: string;
  private readonly host: HostView = viewOfHost();

  constructor(cacheDir: string, isolation: Isolation) {
    this.cacheDir = cacheDir;
    this.isolation = isolation;
  }

  static async detect(cacheDir: string): Promise<LocalSandbox> {
    return new LocalSandbox(cacheDir, await probeIsolation());
  }

  async prepare({ instance, checkouts, forbidden }: EnvironmentSpec, options: PrepareOptions): Promise<Environment> {
    const obstacle = whyServicesNeedDocker(instance, this.isolation !== 'none');
    if (obstacle) throw new InfrastructureError(`${instance.id} needs Docker: ${obstacle}`, { lasting: true });
    const step = setupStepOf(instance);
    const contents = Object.entries(checkouts).map(([name, { key }]) => [name, key]);
    const key = keyOf(
      this.host.fingerprint,
      contents,
      step?.script,
      instance.manifest.environment.env,
      hostNames(instance),
    );
    const seed = async (dir: string): Promise<void> => {
      for (const [name, checkout] of Object.entries(checkouts))
        await copyTree(checkout.dir, path.join(dir, 'workspace', name));
      await mkdir(path.join(dir, 'home'));
    };
    if (this.isolation === 'none') {
      return bareEnvironment(
        { instance, cacheDir: this.cacheDir, env: this.host.env, key, seed, options },
        step ? [step] : [],
      );
    }
    const etc = await writeEtc(this.cacheDir, hostNames(instance));
    return this.stack({ instance, view: viewArguments(this.host, forbidden), etc }, { key, seed, step }, options);
  }

  private async stack(site: Site, layer: Layer, options: PrepareOptions): Promise<Environment> {
    const dir = await cachedFolder(this.cacheDir, `environments/${layer.key}`, (empty) =>
      this.build(site, layer, empty, options),
    );
    const buildId = await readFile(path.join(dir, 'build-id'), 'utf8');
    return {
      sandbox: 'local',
      isolated: true,
      key: layer.key,
      buildId,
      open: (session) => this.open(site, dir, session),
      extend: (step, stepOptions) =>
        this.stack(
          site,
          { key: keyOf(buildId, step.script), seed: (empty) => copyTree(dir, empty), step },
          stepOptions,
        ),
    };
  }

  private async build(site: Site, { seed, step }: Layer, dir: string, options: PrepareOptions): Promise<void> {
    await seed(dir);
    await writeFile(path.join(dir, 'build-id'), randomId());
    if (!step) return;
    const place = this.place(site, { kind: 'direct', dir }, { network: true, separate: [] });
    const session = await LocalSession.open(site.instance, place, options);
    try {
      await runSetupStep(session, step, [WORKSPACE, HOME], options);
    } finally {
      await session.close();
    }
  }

  private async open(site: Site, lower: string, options: SessionOptions): Promise<Session> {
    const settings = { network: false, separate: options.restrictions?.readonly ?? [] };
    if (this.isolation === 'overlay' && !options.restrictions) {
      return LocalSession.open(site.instance, this.place(site, { kind: 'throwaway', lower }, settings), options);
    }
    const dir = await makeScratch(this.cacheDir);
    if (this.isolation === 'copy') await copyTree(lower, dir);
    const storage: Storage =
      this.isolation === 'copy' ? { kind: 'direct', dir } : { kind: 'overlay', lower, upper: dir };
    const pipes = { host: path.join(dir, 'pipes'), inside: '/run/lockstep-pipes' };
    await mkdir(pipes.host);
    const place = { ...this.place(site, storage, { ...settings, pipes }), dispose: () => removeTree(dir) };
    return LocalSession.open(site.instance, place, options);
  }

  private place(
    site: Site,
    storage: Storage,
    settings: { network: boolean; separate: string[]; pipes?: PipeFolder },
  ): Place {
    // Throwaway overlays share one file system.
    const inMemory = [...MEMORY_FOLDERS, ...(storage.kind === 'throwaway' ? [WORKSPACE] : [])];
    const limits = {
      inMemory,
      memoryBytes: settings.network ? Infinity : memoryBytes(site.instance.manifest.limits.memory),
    };
    return {
      workspace: WORKSPACE,
      scratch: SCRATCH,
      home: HOME,
      pipes: settings.pipes,
      startShell: async (readonly) => {
        const mounts = await mountArguments(storage, settings.separate);
        for (const repo of readonly) mounts.push('--remount-ro', `${WORKSPACE}/${repo}`);
        if (settings.pipes) mounts.push('--ro-bind', settings.pipes.host, settings.pipes.inside);
        const args = bubblewrapArguments({
          view: site.view,
          mounts,
          etc: site.etc,
          network: settings.network,
        });
        return startShell(
          [findProgram('bwrap') ?? 'bwrap', ...args],
          { ...this.host.env, HOME, USER: 'lockstep' },
          '/',
          limits,
        );
      },
      dispose: async () => {},
    };
  }
}
