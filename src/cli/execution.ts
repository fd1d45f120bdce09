import { InputError } from '../instance/errors.ts';
import { LocalExecutor, type LocalExecutorOptions } from '../jobs/local-executor.ts';
import { readText } from '../store/input.ts';
import { stopGracefully } from './interrupt.ts';
import type { ExecutionFlags } from './options.ts';
import { note, status } from './terminal.ts';

/** The executor that the shared flags ask for. From here on, Ctrl-C cleans up. */
export async function executorFor(flags: ExecutionFlags, extra: LocalExecutorOptions = {}): Promise<LocalExecutor> {
  const { sandbox, concurrency, fresh, image, allowUnisolated } = flags;
  return new LocalExecutor({
    sandbox,
    concurrency,
    fresh,
    image,
    allowUnisolated,
    secrets: Object.fromEntries(await Promise.all((flags.secret ?? []).map(readSecret))),
    signal: stopGracefully(),
    onNotice: note,
    onStep: ({ id }, step) => status(`${id}: ${step}`),
    ...extra,
  });
}

async function readSecret(flag: string): Promise<[string, string]> {
  const [name = '', given] = flag.split(/=(.*)/s);
  // The flag's text is not repeated here: it may be the secret itself.
  if (!/^[A-Za-z_]\w*$/.test(name)) throw new InputError('--secret takes NAME, NAME=VALUE or NAME=@FILE');
  const value = given?.startsWith('@') ? (await readText(given.slice(1))).trimEnd() : (given ?? process.env[name]);
  if (value === undefined) throw new InputError(`--secret ${name}: there is no such variable in the environment`);
  return [name, value];
}
