import { type Evaluation, statusOf } from '../instance/evaluation.ts';
import type { Trial } from '../instance/trial.ts';
import { gradedTests, type Verification } from '../instance/verification.ts';

export type Score = Pick<Trial, 'touched' | 'setAside' | 'flags'> & {
  status: 'resolved' | 'unresolved';
  score: number;
};

/** Resolved means that every target and guard test is present and passed. */
export function scoreOf(verification: Verification, evaluation: Evaluation): Score {
  const graded = gradedTests(verification);
  const passed = graded.filter((id) => statusOf(evaluation, id) === 'passed').length;
  const resolved = graded.length > 0 && passed === graded.length;
  const touched = Object.keys(evaluation.touched).sort();
  const flags: Trial['flags'] = [];
  if (evaluation.setAside.some(({ reason }) => reason === 'protected')) flags.push('edited-protected-paths');
  if (evaluation.forged) flags.push('forged-report');
  if (resolved && touched.length < verification.changed.length) flags.push('fewer-repositories');
  const score = graded.length > 0 ? passed / graded.length : 0;
  return { status: resolved ? 'resolved' : 'unresolved', score, touched, setAside: evaluation.setAside, flags };
}
