import type { Waivers } from '../instance/manifest.ts';
import type { Verification } from '../instance/verification.ts';

export const TASK_ANSWER = 'task.md';
export const WAIVERS_ANSWER = 'waive.json';

/** An author's answer, and what came of checking it. */
export interface Draft {
  answers: Partial<Record<typeof TASK_ANSWER | typeof WAIVERS_ANSWER, string>>;
  /** Why it cannot be used. With none, it is accepted. */
  findings: string[];
  /** Worth reading, and no reason to send it back. */
  notes: string[];
  /** Those of its waivers that were accepted. */
  waive: Waivers;
  /** With them in force. */
  verification: Verification;
}

export function listOf(findings: readonly string[]): string {
  return findings.map((finding) => `- ${finding}\n`).join('');
}
