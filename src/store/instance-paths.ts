import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError } from '../instance/errors.ts';
import { isWithin, unlessMissing } from './files.ts';
import { digestOfFiles, isAnswerFile, listFiles } from './instance-files.ts';

/** Finds the files that an instance names, keeps them inside its folder, and remembers them for its digest. */
export class InstancePaths {
  /** With links resolved. */
  readonly dir: string;
  readonly allowHostAccess: boolean;
  private readonly used = new Map<string, string>();
  private readonly implied = new Map<string, string>();

  constructor(dir: string, allowHostAccess: boolean) {
    this.dir = dir;
    this.allowHostAccess = allowHostAccess;
  }

  private requireHostAccess(where: string, what: string): void {
    if (this.allowHostAccess) return;
    throw new InputError(`${where}: ${what} reaches outside the instance. If you trust it, pass --allow-host-access.`);
  }

  async resolve(given: string, where: string): Promise<string> {
    const named = path.resolve(this.dir, given);
    const name = path.relative(this.dir, named);
    const real = await unlessMissing(realpath(named));
    if (!real) throw new InputError(`${where}: ${name} does not exist`);
    if (!isWithin(this.dir, real)) this.requireHostAccess(where, name);
    this.record(name, real);
    return real;
  }

  /** For a file that was checked elsewhere. One that is read without being named counts unless its folder does. */
  record(name: string, real: string, isNamed = true): void {
    (isNamed ? this.used : this.implied).set(name, real);
  }

  /** Of everything resolved so far, a name and a digest each. */
  async digests({ namedOnly = false } = {}): Promise<string[][]> {
    const parts: string[][] = [];
    const named = [...this.used.values()];
    const more = [...this.implied].filter(([, real]) => !namedOnly && !named.some((dir) => isWithin(dir, real)));
    for (const [name, real] of [...new Map([...this.used, ...more])].sort(([a], [b]) => (a < b ? -1 : 1))) {
      if ((await stat(real)).isDirectory()) {
        // The instance's own folder, as a build context, must not bring in the results stored there.
        const files = (await listFiles(real)).filter((file) => real !== this.dir || !isAnswerFile(file));
        parts.push([name, await digestOfFiles(real, files)]);
      } else parts.push([name, await digestOfFiles(path.dirname(real), [path.basename(real)])]);
    }
    return parts;
  }
}
