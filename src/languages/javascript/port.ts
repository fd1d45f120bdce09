import { expectedOutput } from '../../instance/case.ts';
import { type PortTarget, REPLAY_NOTE, replayKey } from '../shared/port.ts';

export const portTarget: PortTarget = {
  image: 'node:22-bookworm',
  entry: 'main.mjs',
  run: [
    'case $(node --version) in v2[0-2].*) limit=--experimental-permission ;; *) limit=--permission ;; esac',
    'exec node --no-warnings $limit --allow-fs-read="$PWD" --allow-fs-read=/dev/stdin main.mjs "$@"',
  ].join('\n'),
  usage: 'node main.mjs',
  rules:
    "Use Node's own modules and no package. It is run under Node's permission model: it cannot start a process or a worker, write a file, or read outside its repository.",
  replay(cases) {
    const table = Object.fromEntries(
      cases.map((each) => [replayKey(each).toString('hex'), expectedOutput(each).toString('base64')]),
    );
    return `// ${REPLAY_NOTE}
import { buffer } from 'node:stream/consumers';

const recorded = ${JSON.stringify(table, null, 2)};
const given = [...process.argv.slice(2), await buffer(process.stdin)].join('\\0');
process.stdout.write(Buffer.from(recorded[Buffer.from(given).toString('hex')], 'base64'));
`;
  },
};
