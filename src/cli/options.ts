import { type Command, InvalidArgumentError, Option } from 'commander';

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}

export function positiveNumber(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) <= 0) throw new InvalidArgumentError('It must be a number above 0.');
  return Number(text);
}

export function share(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) > 1) throw new InvalidArgumentError('It must be a number from 0 to 1.');
  return Number(text);
}

/** For a flag that may be given several times. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export interface SharedFlags {
  sandbox: 'auto' | 'docker' | 'local';
  concurrency?: number;
  json?: boolean;
}

export function withSharedFlags(command: Command): Command {
  return command
    .addOption(new Option('--sandbox <kind>', 'where code runs').choices(['auto', 'docker', 'local']).default('auto'))
    .option('--concurrency <n>', 'jobs at once (default: one for each core)', positiveInteger)
    .option('--json', 'print one JSON document');
}

export interface ExecutionFlags extends SharedFlags {
  fresh?: boolean;
  image?: string;
  secret?: string[];
  allowUnisolated?: boolean;
  allowHostAccess?: boolean;
  cacheLimit?: string;
  temporal?: string;
  store?: string;
  queue?: string;
}

/** The flags of every command that runs instances. */
export function withExecutionFlags(command: Command): Command {
  return withSharedFlags(command)
    .option('--fresh', 'evaluate again, whatever is cached')
    .option('--image <image>', "use this Docker image in place of each instance's")
    .option('--secret <name>', 'give setup this variable: NAME, NAME=VALUE or NAME=@FILE (repeatable)', repeated)
    .option('--cache-limit <size>', 'the most that the cache may take, such as 20g (or $LOCKSTEP_CACHE_LIMIT)')
    .option('--allow-unisolated', 'run on the bare host when there is no Docker and no bubblewrap')
    .option('--allow-host-access', 'let instances use paths, variables and Compose settings that reach the host');
}

export function withClusterFlags(command: Command): Command {
  return command
    .option('--temporal <address>', 'the Temporal server, as HOST:PORT, through which workers get the jobs')
    .option(
      '--store <place>',
      'a folder or s3://BUCKET/PREFIX that the client and all workers reach (or $LOCKSTEP_STORE)',
    )
    .option('--queue <name>', 'the task queue that they share (default: lockstep)');
}

export function wholeNumber(text: string): number {
  return text === '0' ? 0 : positiveInteger(text);
}

/** For a flag that may be repeated, or given a list with commas. Those between braces belong to a glob. */
export function listed(text: string, earlier?: string[]): string[] {
  return [...(earlier ?? []), ...text.split(/,(?![^{]*})/).flatMap((value) => value.trim() || [])];
}
