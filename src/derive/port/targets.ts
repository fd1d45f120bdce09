import { type Case, expectedOutput } from '../../instance/case.ts';

export type TargetName = 'javascript' | 'rust';

/** A language to port to. Its build and its command are what rule out packages and other programs. */
export interface Target {
  title: string;
  /** The languages that it is a target for. */
  from: readonly string[];
  image: string;
  entry: string;
  build?: string;
  run: string;
  /** As the agent is told to run it. */
  usage: string;
  rules: string;
  /** A program that prints each case's recorded output. */
  replay(cases: readonly Case[]): string;
}

const REPLAY_NOTE = '// Not a port: it replays what the original printed, to show that every case can be passed.';

function keyOf({ args, stdin }: Case): Buffer {
  return Buffer.from([...args, stdin].join('\0'));
}

function rustBytes(bytes: Buffer): string {
  const escaped = (char: string): string => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `b"${bytes.toString('latin1').replace(/[^ -~]|["\\]/g, escaped)}"`;
}

export const TARGETS: Record<TargetName, Target> = {
  javascript: {
    title: 'JavaScript',
    from: ['python'],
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
        cases.map((each) => [keyOf(each).toString('hex'), expectedOutput(each).toString('base64')]),
      );
      return `${REPLAY_NOTE}
import { buffer } from 'node:stream/consumers';

const recorded = ${JSON.stringify(table, null, 2)};
const given = [...process.argv.slice(2), await buffer(process.stdin)].join('\\0');
process.stdout.write(Buffer.from(recorded[Buffer.from(given).toString('hex')], 'base64'));
`;
    },
  },
  rust: {
    title: 'Rust',
    from: ['c', 'c++'],
    image: 'rust:1.85-bookworm',
    entry: 'main.rs',
    // Safe Rust can start a program only through the C library, and the linker keeps just what is called.
    build: [
      'rm -rf target && mkdir target && rustc --edition 2021 -O -F unsafe-code main.rs -o target/built &&',
      'nm -D target/built >target/symbols || exit 1',
      "if grep -Ew 'execvp|posix_spawnp' target/symbols; then echo 'It may not start other programs.'; exit 1; fi",
      'mv target/built target/main',
    ].join('\n'),
    run: 'exec target/main "$@"',
    usage: 'target/main',
    rules:
      'Use the standard library and no crate. It is compiled by `rustc --edition 2021` alone, with `unsafe` forbidden, and the build fails if it can start another program.',
    replay(cases) {
      const arms = cases.map((each) => `        ${rustBytes(keyOf(each))} => ${rustBytes(expectedOutput(each))},`);
      return `${REPLAY_NOTE}
use std::io::{Read, Write};

fn main() {
    let mut given: Vec<u8> = std::env::args().skip(1).flat_map(|word| (word + "\\0").into_bytes()).collect();
    std::io::stdin().read_to_end(&mut given).unwrap();
    let recorded: &[u8] = match &given[..] {
${arms.join('\n')}
        _ => b"",
    };
    std::io::stdout().write_all(recorded).unwrap();
}
`;
    },
  },
};
