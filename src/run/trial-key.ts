import type { TrialKey } from '../instance/trial.ts';
import { keyOf } from '../store/files.ts';

const MAX_PART_LENGTH = 70;

/** Any text as part of a folder name. Two texts never give the same part, even where case is ignored. */
function part(text: string): string {
  const plain = text
    .toLowerCase()
    .replace(/[^a-z0-9._+]+/g, '-')
    .replace(/^\.+/, '')
    .slice(0, MAX_PART_LENGTH);
  return plain === text && !/^-|-$/.test(text) ? text : `${plain}~${keyOf(text).slice(0, 6)}`;
}

export function trialKey(instance: string, agent: string, attempt: number, side: string | null = null): TrialKey {
  const parts = [instance, ...(side === null ? [] : [side]), agent].map(part);
  return { id: [...parts, attempt].join('--'), instance, agent, attempt, side };
}
