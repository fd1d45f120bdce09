import type { Toolchain } from './toolchain.ts';

/** For cgo, for native extensions, and as Rust's linker. */
export const C_COMPILER: Toolchain = { name: 'cc', command: 'cc', fits: 'cc --version', conda: ['gcc gxx'] };
