import { expect, it } from 'vitest';
import { loadInstance } from '../../src/store/instances.ts';
import { executor, instanceFolder } from '../support/instance.ts';
import { inEachSandbox } from '../support/machine.ts';

const files = {
  'repos/lib/.gitignore': 'dist/\n*.log\n',
  'repos/lib/.gitattributes': '* text=auto eol=lf\n',
  'repos/lib/kept.log': 'tracked\n',
  'repos/lib/gone': 'x\n',
  'repos/lib/old-name': 'moved\n',
  'repos/lib/folder/inner': 'x\n',
  'repos/lib/run.sh': 'true\n',
  'repos/lib/lock': 'pinned\n',
};
const manifest = { environment: { setup: 'echo installed >>lib/lock' }, repos: { lib: { build: 'date +%N >built' } } };
const WORK = String.raw`
  cd lib
  echo new >state; git commit -qam 'a commit'
  rm gone; git mv old-name 'new name é'; chmod +x run.sh; ln -s /etc/passwd link
  rm -r folder; echo file >folder
  printf 'a\r\nb\r\n' >crlf.txt; printf '\000\377\001' >binary; printf 'caf\351' >latin1
  echo more >>kept.log; echo hidden >>.gitignore; echo still seen >hidden
  mkdir dist; echo linked >dist/a; ln dist/a z-hard-link; ln dist/a a-hard-link; echo x >debug.log
  git init -q nested; echo x >nested/file; truncate -s 30M dump; mkfifo pipe
  rm -rf .git ../app`;
const FINGERPRINT = `cd "$WORKSPACE/lib"; for f in state 'new name é' folder crlf.txt binary latin1 kept.log hidden z-hard-link nested/file lock; do cat "$f"; done | cksum; readlink link; test -x run.sh && ! test -e gone && ! test -e ../app/state && echo modes`;

inEachSandbox('in the %s sandbox', (sandbox) => {
  it("captures an agent's work byte for byte, whatever it did to git", async () => {
    const suites = [{ name: 'fingerprint', run: FINGERPRINT, format: 'tap' }];
    const instance = await loadInstance(instanceFolder({ files, manifest: { ...manifest, suites } }));
    const jobs = executor({ sandbox });
    const attempt = await jobs.attempt({
      instance,
      agent: { kind: 'command', command: `set -e; ${WORK}; ${FINGERPRINT}` },
    });
    expect(attempt.log).toMatch(/^\d+ \d+\n\/etc\/passwd\nmodes\n$/);

    const evaluation = await jobs.evaluate({ instance, patches: attempt.patches, repeat: 1 });
    expect(evaluation.suites[0].log).toBe(attempt.log);
    expect(evaluation.touched.lib).not.toContain('lock');
    expect(evaluation.touched.lib).not.toContain('built');
    const dropped = Object.fromEntries(attempt.setAside.map(({ path, reason }) => [path, reason]));
    expect(dropped).toEqual({ 'debug.log': 'ignored', 'dist/a': 'ignored', dump: 'too-large' });
  });

  it('captures what was left when the time ran out', async () => {
    const instance = await loadInstance(instanceFolder({ manifest: { limits: { agentSeconds: 2 } } }));
    const agent = { kind: 'command', command: 'cp "$LOCKSTEP_TASK" lib/state; sleep 600' };
    const { effort, patches } = await executor({ sandbox }).attempt({ instance, agent });
    expect(effort.stopReason).toBe('time-limit');
    expect(Object.keys(patches)).toEqual(['lib']);
    expect(String(patches.lib)).toContain('+Set every state to new.');
  });
});
