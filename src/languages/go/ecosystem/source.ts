import path from 'node:path/posix';
import { filesIn, type Module, textIn } from '../../shared/modules.ts';

/** As `./...` has it: not in testdata or vendor, and no name begins with a dot or an underscore. */
export function isGoSource(file: string): boolean {
  return file.endsWith('.go') && !/(^|\/)((testdata|vendor)\/|[._])/.test(file);
}

export function isGoTest(file: string): boolean {
  return file.endsWith('_test.go');
}

export function sourcesOf(module: Module, end: 'base' | 'head' = 'head'): string[] {
  return filesIn(module, module.repo[end].files).filter(isGoSource);
}

/** The package of a file, as `go` takes it from the module's folder. */
export function packageOf(file: string): string {
  return file.includes('/') ? `./${path.dirname(file)}` : '.';
}

export function importsIn(module: Module, files: readonly string[], end: 'base' | 'head' = 'head'): string[] {
  const imports = files.flatMap((file) => module.repo[end].importsIn(file, textIn(module, file, end)));
  return [...new Set(imports.map((each) => each.module))];
}

export function provides(moduleName: string, imported: string): boolean {
  return `${imported}/`.startsWith(`${moduleName}/`);
}

/** The text of each test, fuzz target and example, by name. gofmt ends each with a brace at the margin. */
export function testsIn(text: string): Map<string, string> {
  const found = text.matchAll(/^func ((?:Test|Fuzz|Example)[\p{L}\p{N}_]*)\((?:[^\n]*\}\r?$|.*?^\})/gmsu);
  return new Map([...found].flatMap(([body, name = '']) => (name === 'TestMain' ? [] : [[name, body]])));
}

const SET_BY_GO =
  /^(ignore|tools|race|msan|asan|cgo|gc|gccgo|purego|unix|linux|darwin|windows|\w+bsd|dragonfly|solaris|illumos|aix|plan9|android|ios|js|wasip1|zos|wasm|386|amd64|arm(64)?|s390x|(ppc|mips|riscv|loong)\w*)$/;

/** The project's own tags without which the file is not compiled. */
export function tagsOf(text: string): string[] {
  const constraint = /^\/\/(?:go:build| \+build) (.*)/m.exec(text)?.[1] ?? '';
  const firstChoice = constraint.split('||')[0] ?? '';
  return firstChoice.split(/[\s,&]+/).filter((term) => /^\w+$/.test(term) && !SET_BY_GO.test(term));
}
