import { mkdir } from 'node:fs/promises';
import type { Checkout } from '../../../git/checkout.ts';
import { InfrastructureError } from '../../../instance/errors.ts';
import type { Instance } from '../../../instance/instance.ts';
import { startShell } from '../../../sandbox/local/process.ts';
import { LocalSession, type Place } from '../../../sandbox/local/session.ts';
import type { Environment, Session } from '../../../sandbox/sandbox.ts';
import { SCRATCH, WORKSPACE } from '../../../sandbox/session.ts';
import { removeTree } from '../../../store/files.ts';
import { buildWorkbench, type Workbench } from '../../../workspace/workbench.ts';
import { type Spec, TOOLS } from '../places.ts';
import { supervisedHost } from './services.ts';

export const STORES = `${TOOLS}/stores`;

/** The container that we are in, as an environment. It is fresh because Harbor has just made it. */
export class Container {
  readonly spec: Spec;
  readonly signal: AbortSignal = new AbortController().signal;
  private readonly env: Record<string, string>;

  constructor(spec: Spec, env: Record<string, string>) {
    this.spec = spec;
    this.env = env;
  }

  async withSession<T>(use: (session: Session) => Promise<T>): Promise<T> {
    const session = await this.open(this.spec.instance);
    try {
      return await use(session);
    } finally {
      await session.close();
    }
  }

  /** Only of the repositories named, since the agent's image lacks the hidden ones. */
  workbench(instance: Instance, repos: readonly string[] = Object.keys(this.spec.commits)): Promise<Workbench> {
    const environment: Environment = {
      sandbox: 'docker',
      isolated: true,
      key: 'harbor',
      buildId: 'harbor',
      open: () => this.open(instance),
      extend: () => Promise.reject(new InfrastructureError('a running container cannot be extended')),
    };
    const checkoutOf = (name: string): Checkout => {
      const commit = this.spec.commits[name] ?? '';
      return { key: commit, commit, dir: `${WORKSPACE}/${name}`, store: `${STORES}/${name}`, absent: [] };
    };
    const checkouts = Object.fromEntries(repos.map((name) => [name, checkoutOf(name)]));
    const sandbox = { kind: 'docker', prepare: async () => environment } as const;
    return buildWorkbench(instance, checkouts, sandbox, { cacheDir: TOOLS, secrets: {}, signal: this.signal });
  }

  private async open(instance: Instance): Promise<Session> {
    await mkdir(SCRATCH, { recursive: true });
    const place: Place = {
      workspace: WORKSPACE,
      scratch: SCRATCH,
      home: this.env.HOME ?? '/root',
      serviceHost: supervisedHost(instance),
      startShell: () => startShell(['/bin/sh'], this.env, WORKSPACE),
      dispose: () => removeTree(SCRATCH),
    };
    return LocalSession.open(instance, place, { signal: this.signal });
  }
}
