import { expect, it } from 'vitest';
import { consult } from '../../src/run/consult.ts';
import { loadInstance } from '../../src/store/instances.ts';
import { executor, instanceFolder } from '../support/instance.ts';

const ask = async (agent, question) => consult(executor(), { agent }, await loadInstance(instanceFolder()), question);

it('gives an agent the brief word for word, the material and the base, and reads its answers', async () => {
  const command = `cd "$LOCKSTEP_ANSWERS"; cp "$LOCKSTEP_PROMPT" prompt; mkdir seen
    cat "$LOCKSTEP_MATERIAL/a/b.txt" "$LOCKSTEP_MATERIAL/c" "$WORKSPACE/lib/state" >seen/all`;
  const files = { 'a/b.txt': 'é ', '../c': Buffer.from('bytes ') };
  const { answers } = await ask({ kind: 'command', command }, { brief: 'Why {{task}} $& ?', files });
  expect(answers).toEqual({
    prompt: expect.stringMatching(/^Why \{\{task\}\} \$& \?\n\nIn the sandbox, .*\$LOCKSTEP_ANSWERS is \/\S+\n$/),
    'seen/all': 'é bytes old\n',
  });
});

it('gives no answers for an agent that leaves none, and refuses one that cannot write', async () => {
  const { answers, attempt } = await ask({ kind: 'command', command: 'test -d "$LOCKSTEP_ANSWERS"' }, { brief: '?' });
  expect([answers, attempt.effort.stopReason]).toEqual([{}, 'finished']);
  await expect(ask({ kind: 'reference' }, { brief: '?' })).rejects.toThrow('cannot write an answer');
});
