import type { Language } from '../language.ts';
import { diagnostics } from './diagnostics.ts';
import { cargo as ecosystem } from './ecosystem/index.ts';
import { failing } from './failing.ts';
import { flow } from './flow.ts';
import { portTarget } from './port.ts';
import { protection } from './protection.ts';
import { resolution } from './resolution.ts';
import { rows } from './rows.ts';
import { rust as syntax } from './syntax.ts';

export const rust: Language = {
  name: 'rust',
  title: 'Rust',
  extensions: ['rs'],
  protection,
  files: { 'runner-hook': [/(^|\/)\.cargo\/config(\.toml)?$/], lock: ['Cargo.lock'], manifest: ['Cargo.toml'] },
  rows,
  syntax,
  diagnostics,
  resolution,
  flow,
  failing,
  ecosystem,
  host: {
    programs: ['cargo', 'rustc'],
    versions: { cargo: '--version' },
    homes: ['RUSTUP_HOME'],
    defaultHomes: { RUSTUP_HOME: '.rustup' },
    registries: /^(cargo_registries_\w+_index|rustup_(dist_server|update_root))$/i,
    certificates: ['CARGO_HTTP_CAINFO'],
  },
  inlineTest: /^\s*#\[(\w+::)?test\b/,
  portTarget,
};
