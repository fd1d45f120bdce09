import { EXIT } from '../../instance/errors.ts';
import { diagnose } from '../../sandbox/diagnosis.ts';
import { defaultCacheDir } from '../../store/cache.ts';
import { print, printJson, table } from '../terminal.ts';

const CREDENTIALS = [
  ['OPENAI_API_KEY', '--model openai/NAME'],
  ['ANTHROPIC_API_KEY', '--model anthropic/NAME'],
  ['GEMINI_API_KEY', '--model google/NAME'],
  ['GITHUB_TOKEN', 'mining from GitHub'],
] as const;

export async function doctor(flags: { json?: boolean }): Promise<void> {
  const checks = [
    { name: 'node', ok: true, required: true, found: process.versions.node },
    ...(await diagnose(defaultCacheDir())),
    ...CREDENTIALS.map(([name, use]) =>
      process.env[name]
        ? { name, ok: true, required: false, found: 'set' }
        : { name, ok: false, required: false, found: 'not set', remedy: `Set it for ${use}.` },
    ),
  ];
  if (checks.some(({ ok, required }) => required && !ok)) process.exitCode = EXIT.infrastructure;
  if (flags.json) return printJson({ checks });
  const describe = ({ found, remedy }: { found: string; remedy?: string }): string =>
    remedy ? `${found.replace(/\.$/, '')}. ${remedy}` : found;
  print(table(checks.map((check) => [check.ok ? 'ok' : '--', check.name, describe(check)])));
}
