import { expectedOutput } from '../../instance/case.ts';
import { type PortTarget, REPLAY_NOTE, replayKey } from '../shared/port.ts';

function rustBytes(bytes: Buffer): string {
  const escaped = (char: string): string => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `b"${bytes.toString('latin1').replace(/[^ -~]|["\\]/g, escaped)}"`;
}

export const portTarget: PortTarget = {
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
    const arms = cases.map((each) => `        ${rustBytes(replayKey(each))} => ${rustBytes(expectedOutput(each))},`);
    return `// ${REPLAY_NOTE}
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
};
