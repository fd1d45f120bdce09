import { expect, test } from 'vitest';
import { causesIn } from '../../src/evaluate/forgery/causes.ts';

const failed = (message) => ({ status: 'failed', message });

test('a test that a crash failed is no witness, where its report gives reasons', () => {
  const tests = {
    'told::trapped': failed("expected 1 to equal 'markf1x'"),
    'told::by another file': failed("expected 1 to equal 'markf2x'"),
    'told::crashed': failed('The process was killed in this test.'),
    'told::passed': { status: 'passed' },
    'silent::trapped': failed('Failed'),
    'other::failed': failed('Failed'),
  };
  const suites = ['told', 'silent', 'other'].map((name) => ({ name, log: name === 'other' ? '' : 'markf1x' }));
  const failedBy = causesIn({ tests, suites }, 'mark');
  expect(Object.keys(tests).filter((id) => failedBy(id, 'markf1x'))).toEqual(['told::trapped', 'silent::trapped']);
});
