import path from 'node:path/posix';
import { type Duplex, Readable } from 'node:stream';
import { InfrastructureError, MAKE_ROOM } from '../instance/errors.ts';
import { hasServices, type Instance } from '../instance/instance.ts';
import { packFiles, readArchive } from './archive.ts';
import type { Driver } from './driver.ts';
import { makingWayFor, removing } from './removal.ts';
import type { ExecOptions, ExecResult, SandboxFile, Session } from './sandbox.ts';
import type { ServiceGroup } from './services.ts';
import { quote, quoteExpanding } from './shell-words.ts';

export const WORKSPACE = '/workspace';
export const SCRATCH = '/run/lockstep';

/** In the scratch folder of an agent's session. */
export const SERVICE_COMMAND = 'bin/lockstep-service';

const MIN_FREE_KIB = 8 * 1024;

export function hostVariable(service: string): string {
  return `LOCKSTEP_HOST_${service.toUpperCase().replace(/\W/g, '_')}`;
}

/** Only an agent's session has the command. */
function offering(command: string): string {
  const [file, dir] = [quote(command), quote(path.dirname(command))];
  return `[ ! -e ${file} ] || export LOCKSTEP_SERVICE=${file} PATH="$PATH":${dir}`;
}

/** What a session does through its driver, which is the same in every sandbox. */
export abstract class DrivenSession implements Session {
  abstract readonly services: ServiceGroup;
  protected abstract readonly driver: Driver;
  readonly workspace: string;
  readonly scratch: string;
  private readonly variables: string;
  private readonly address: string | undefined;
  private readonly ownVariables: Record<string, string>;
  private memoryKillsSeen = 0;

  /** `address` says where a service is reached, when that is not its name. */
  protected constructor(instance: Instance, place: { workspace: string; scratch: string; address?: string }) {
    this.workspace = place.workspace;
    this.scratch = place.scratch;
    this.address = place.address;
    this.variables = [
      exporting({ WORKSPACE: place.workspace }, quote),
      'export LANG="${LANG:-C.UTF-8}"',
      'export USER="${USER:-$(id -un 2>/dev/null)}"',
      'export LOGNAME="${LOGNAME:-$USER}"',
      // With this inherited, node:test runs nothing and exits 0.
      'unset NODE_TEST_CONTEXT',
      exporting(instance.manifest.environment.env, quoteExpanding),
      ...(hasServices(instance) ? [offering(path.join(place.scratch, SERVICE_COMMAND))] : []),
    ].join('\n');
    this.ownVariables = instance.workspaceEnv;
  }

  abstract channel(script: string): Promise<Duplex>;
  abstract restrict(): Promise<void>;
  abstract exportRepo(name: string): Promise<Readable>;
  abstract close(): Promise<void>;
  /** How many processes the memory limit has killed so far. */
  protected abstract memoryKills(): Promise<number>;

  get lost(): boolean {
    return !this.driver.alive;
  }

  async halt(): Promise<void> {
    const { data } = await this.driver.request(`df -Pk ${quote(this.workspace)}`);
    await this.driver.stop();
    if (Number(/(\d+)\s+\d+%/.exec(data.toString())?.[1]) < MIN_FREE_KIB) {
      throw new InfrastructureError(`the disk is full, so nothing that ran on it can be trusted. ${MAKE_ROOM}`);
    }
  }

  async exec(script: string, options: ExecOptions): Promise<ExecResult> {
    const prelude = this.prelude(options.dir, { ...this.ownVariables, ...options.env });
    const result = await this.driver.exec(script, prelude, options);
    const before = this.memoryKillsSeen;
    this.memoryKillsSeen = await this.memoryKills();
    return this.memoryKillsSeen > before ? { ...result, outOfMemory: true } : result;
  }

  async write(dir: string, files: readonly SandboxFile[], remove: readonly string[] = []): Promise<void> {
    const unpack = (first: string[]): ReturnType<Driver['request']> =>
      // Fresh modification times, so that incremental builds notice.
      this.driver.request(
        [`mkdir -p ${quote(dir)}`, `cd ${quote(dir)}`, ...first, 'tar -xmof -'].join(' && '),
        packFiles(files),
      );
    let reply = await unpack(removing(remove));
    // What setup made may be in the way. It gives way, as ignored files do in a checkout.
    if (reply.status) reply = await unpack([...removing(remove), ...makingWayFor(files.map((file) => file.path))]);
    if (reply.status)
      throw new InfrastructureError(`could not write to ${dir} in the sandbox: ${reply.data.toString().trim()}`);
  }

  async read(target: string, maxBytes: number): Promise<SandboxFile[] | 'too-large'> {
    const file = quote(target);
    const cap = `head -c ${maxBytes + 1}`;
    const { status, data } = await this.driver.request(
      `if [ -f ${file} ]; then ${cap} ${file}
       elif [ -d ${file} ]; then tar -chf - -C ${file} . 2>/dev/null | ${cap}; (exit 100)
       else (exit 101); fi`,
    );
    if (data.length > maxBytes) return 'too-large';
    if (status === 0) return [{ path: '', content: data }];
    const files: SandboxFile[] = [];
    if (status !== 100) return files;
    await readArchive(Readable.from(data), (entry) => (content) => {
      files.push({ path: path.normalize(entry.path), content });
    });
    return files.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** Shell text that enters `dir` and sets the instance's variables, then `env`. */
  protected prelude(dir: string | undefined, env: Record<string, string>): string {
    const hosts = this.services.services.map(({ name }) => [hostVariable(name), this.address ?? name]);
    const entering = `cd ${quote(path.resolve(this.workspace, dir ?? '.'))}`;
    return [exporting(Object.fromEntries(hosts), quote), this.variables, exporting(env, quote), entering].join('\n');
  }
}

function exporting(env: Record<string, string>, quoteValue: (value: string) => string): string {
  return Object.entries(env)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `export ${name}=${quoteValue(value)}`)
    .join('\n');
}
