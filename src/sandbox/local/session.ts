import type { Duplex, Readable } from 'node:stream';
import { InputError } from '../../instance/errors.ts';
import { hasServices, type Instance } from '../../instance/instance.ts';
import { MAX_FILE_BYTES } from '../../store/compose/tree.ts';
import { Driver } from '../driver.ts';
import type { SessionOptions } from '../sandbox.ts';
import { ServiceGroup, type ServiceHost } from '../services.ts';
import { DrivenSession } from '../session.ts';
import { quote } from '../shell-words.ts';
import { openPipes, type PipeFolder } from './pipes.ts';
import type { LocalShell } from './process.ts';
import { LocalServiceHost, whyPatchNeedsDocker } from './service-host.ts';

/** A session's storage, and how to get a shell on it. */
export interface Place {
  workspace: string;
  scratch: string;
  home: string;
  /** Where services are reached, when not by name. */
  address?: string;
  /** What runs the services, when the session's own shell does not. */
  serviceHost?: ServiceHost;
  /** For channels, which only an agent's session has. */
  pipes?: PipeFolder | undefined;
  startShell(readonly: readonly string[]): Promise<LocalShell>;
  dispose(): Promise<void>;
}

export class LocalSession extends DrivenSession {
  readonly services: ServiceGroup;
  protected driver!: Driver;
  /** For the services of an agent's session, whose own driver is busy with the agent. */
  private second: Driver | undefined;
  private readonly hasServices: boolean;
  private shell!: LocalShell;
  private readonly place: Place;
  private readonly options: SessionOptions;

  private constructor(instance: Instance, place: Place, options: SessionOptions) {
    super(instance, place);
    this.place = place;
    this.options = options;
    const host = new LocalServiceHost({
      scratch: place.scratch,
      driver: () => this.serviceDriver,
      prelude: (dir, env) => this.prelude(dir, env),
    });
    this.hasServices = hasServices(instance);
    this.services = new ServiceGroup(instance, place.serviceHost ?? host, {
      readRepo: (file) => this.readRepo(file),
      obstacle: (services) => whyPatchNeedsDocker(instance, services, place.address === undefined),
    });
  }

  static async open(instance: Instance, place: Place, options: SessionOptions): Promise<LocalSession> {
    const session = new LocalSession(instance, place, options);
    try {
      await session.startShell([]);
      return session;
    } catch (error) {
      await place.dispose();
      throw error;
    }
  }

  async restrict(): Promise<void> {
    const { readonly = [], hidden = [] } = this.options.restrictions ?? {};
    if (hidden.length > 0) await this.write(this.workspace, [], hidden);
    if (readonly.length > 0) {
      await this.driver.stop();
      await this.startShell(readonly);
    }
    if (this.hasServices && this.place.pipes) this.second = await this.startSecondDriver();
  }

  async channel(script: string): Promise<Duplex> {
    if (!this.place.pipes) throw new Error("only an agent's session has channels");
    return openPipes(this.place.pipes, (input, output) =>
      this.driver.request(
        `{ $detach sh -c ${quote(script)} <&3 3<&- & } 3<${quote(input)} >${quote(output)} 2>/dev/null`,
      ),
    );
  }

  async exportRepo(name: string): Promise<Readable> {
    if (this.lost) {
      await this.driver.stop();
      await this.startShell([]);
    }
    const repo = quote(name);
    // We are not root in here, so a file that the agent made unreadable must be made readable first.
    return this.driver.stream(
      `cd ${quote(this.workspace)} && [ -d ${repo} ] && {
         find ${repo} -type d ! -perm -500 -exec chmod u+rx {} \\; -o -type f ! -perm -400 -exec chmod u+r {} \\;
         tar -cf - ${repo}
       }`,
    );
  }

  async close(): Promise<void> {
    await this.second?.stop();
    await this.driver.stop();
    await this.place.dispose();
  }

  protected async memoryKills(): Promise<number> {
    return this.shell.memoryKills();
  }

  private get serviceDriver(): Driver {
    return this.second?.alive ? this.second : this.driver;
  }

  private async readRepo(file: string): Promise<Buffer | undefined> {
    const name = quote(`${this.workspace}/${file}`);
    const { status, data } = await this.serviceDriver.request(
      `[ -f ${name} ] && head -c ${MAX_FILE_BYTES + 1} ${name}`,
    );
    if (data.length > MAX_FILE_BYTES) throw new InputError(`${file} has more than ${MAX_FILE_BYTES} bytes`);
    return status === 0 ? data : undefined;
  }

  private async startSecondDriver(): Promise<Driver> {
    const dir = `${this.scratch}/second`;
    const errors = quote(`${dir}/errors`);
    await this.driver.request(`mkdir -p ${quote(dir)} && mkfifo ${errors}`);
    const [stderr, shell] = [await this.channel(`exec cat ${errors}`), await this.channel(`exec sh 2>${errors}`)];
    const kill = async (): Promise<void> => {
      for (const channel of [shell, stderr]) channel.destroy();
    };
    shell.on('end', kill);
    return Driver.start(
      { stdin: shell, stdout: shell, stderr, kill, diagnose: async () => {} },
      dir,
      this.options.signal,
    );
  }

  private async startShell(readonly: readonly string[]): Promise<void> {
    this.shell = await this.place.startShell(readonly);
    this.driver = await Driver.start(this.shell, this.scratch, this.options.signal);
  }
}
