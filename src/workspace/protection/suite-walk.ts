import path from 'node:path/posix';
import picomatch from 'picomatch';
import { hasRole, isTestPath } from '../../analysis/file-roles.ts';
import { append } from '../../common/collections.ts';
import { languageFor } from '../../languages/index.ts';
import { allProtections, anyLanguageHas } from '../../languages/protections.ts';
import { type Choices, pathFrom, type Script } from '../../languages/shared/protection.ts';
import { type Command, commandsOf, isShellScript } from '../../languages/shared/shell-commands.ts';
import { type FileGraph, inRepo, repoOf } from '../file-graph.ts';

const MAX_SCRIPTS = 500;
const REPORT = /\$\{?REPORT\b|[.'"]REPORT\b/;
const OWN_FOLDER =
  /\$\((?:cd )?"?(?:\$\()?dirname (?:-- )?"?\$\{?(?:0|BASH_SOURCE)[^)\n]*\)(?:"? *(?:&&|;) *pwd[^)\n]*\))?|\$\{0%\/\*\}/g;
/** Programs whose arguments are text or names, and start nothing. */
const INERT = /^(echo|printf|command|which|type|test|\[\[?|rm|cp|mv|ln|mkdir|chmod|cat|grep|for|case)$/;
export const BUILD_NAME = /(^|[^a-z])(build|compile|install|generate|gen|bundle|configure)([^a-z][^/]*)?$/i;

interface Place {
  dir: string;
  variables: Map<string, string>;
  /** What it prints is the report, or goes into it. */
  reports: boolean;
  /** It is a test itself, so the programs that it starts are what it tests. */
  isTest: boolean;
}

/** Follows shell commands through the scripts that they call, and notes what stands between the tests and the report. */
export class SuiteWalk {
  /** Shell scripts that start a runner. What they call has been followed. */
  readonly launchers = new Set<string>();
  /** What a runner is told to load. */
  readonly hooks: Choices[] = [];
  /** Files that a runner is given, and programs that write or pass on the report. Some may be the source under test. */
  readonly programs = new Set<string>();
  /** By shared file, the names of its scripts that run tests. */
  readonly scripts = new Map<string, string[]>();
  /** Every path and pattern that a runner is given. */
  readonly operands = new Set<string>();
  /** Every file that is started, whatever it does, and as `file#name` every script. */
  readonly started = new Set<string>();
  private readonly graph: FileGraph;
  private readonly open = new Set<string>();
  private scriptsLeft = MAX_SCRIPTS;

  constructor(graph: FileGraph) {
    this.graph = graph;
  }

  async follow(command: string, dir: string, reports: boolean): Promise<void> {
    const variables = new Map([
      ['WORKSPACE', '/'],
      ['PWD', '.'],
    ]);
    await this.walk(command, { dir: pathFrom('.', dir), variables, reports, isTest: false });
  }

  /** Whether the script runs tests. */
  private async walk(script: string, start: Place): Promise<boolean> {
    if (this.scriptsLeft-- <= 0) return false;
    const place = { ...start, variables: new Map(start.variables) };
    const seen: { command: Command; dir: string }[] = [];
    let ran = false;
    for (const written of commandsOf(script)) {
      const command = expand(written, place.variables);
      const [program, target] = command.words;
      if (program === 'cd' && target) place.dir = pathFrom(place.dir, target);
      if (command.inBackground && !runsTests(command.words)) continue;
      const reports: boolean =
        !place.isTest && (ran || REPORT.test([...command.words, ...command.redirected].join(' ')));
      ran = (await this.visit(command, { ...place, reports })) || ran;
      seen.push({ command, dir: place.dir });
    }
    if (ran) {
      for (const { command, dir } of seen) {
        // These share the runner's shell.
        if (command.words.length === 0) this.noteHooks(command, dir, true);
        const sourced = /^(\.|source)$/.test(command.words[0] ?? '') && this.programOf(command.words, dir);
        if (sourced) this.programs.add(sourced);
      }
      return true;
    }
    // The report comes from somewhere: from the script itself, or else from the last thing that it starts.
    const last = seen.findLast(
      ({ command }) => command.words[0] && !INERT.test(command.words[0]) && command.words[0] !== 'exit',
    );
    if (!place.reports || place.isTest || !last || /\bnot |<testcase/.test(script)) return false;
    return this.visit(last.command, { ...place, dir: last.dir, reports: true });
  }

  private async visit(command: Command, place: Place): Promise<boolean> {
    const [first = '', ...rest] = command.words;
    const program = path.basename(first);
    if (!first || INERT.test(program) || anyLanguageHas('compilers', program)) return false;
    const read = (file: string): Promise<string | undefined> => this.graph.text(file);
    const found = await Promise.all(
      allProtections().map((each) => each.scriptsOf?.([program, ...rest], place.dir, read)),
    );
    const scripts = found.flatMap((list) => list ?? []);
    let ran = scripts.length > 0 ? await this.visitScripts(scripts, place) : runsTests(command.words);
    for (const inner of rest.filter((word) => /\s/.test(word)))
      ran = (await this.walk(inner, { ...place, reports: place.reports && rest.includes('-c') })) || ran;

    if (ran) this.noteOperands(rest, place.dir);
    const file = scripts.length > 0 ? undefined : this.programOf(command.words, place.dir);
    if (file && !runsTests(command.words)) ran = (await this.visitFile(file, rest, place)) || ran;
    else if (file) this.programs.add(file);
    if (ran || place.reports) this.noteHooks(command, place.dir, scripts.length > 0);
    return ran;
  }

  private async visitScripts(scripts: readonly Script[], place: Place): Promise<boolean> {
    const visit = async ({ file, name, text, dir, rivals }: Script, reports: boolean): Promise<boolean> => {
      const ran = await this.enter(`${file}#${name}`, text, { ...place, dir, reports, isTest: false });
      if (!ran && (!reports || BUILD_NAME.test(name))) return false;
      for (const each of [name, ...(rivals?.scripts ?? [])]) append(this.scripts, file, each);
      for (const rival of rivals?.files ?? []) this.hooks.push([rival]);
      return true;
    };
    let ran = false;
    for (const script of scripts) ran = (await visit(script, ran)) || ran;
    const last = scripts.at(-1);
    return ran || (place.reports && last !== undefined && visit(last, true));
  }

  private async visitFile(file: string, words: readonly string[], place: Place): Promise<boolean> {
    const text = (await this.graph.text(file)) ?? '';
    const isTest = isTestPath(inRepo(file));
    const reports = REPORT.test(text) || (place.reports && !BUILD_NAME.test(inRepo(file)));
    const isShell = isShellScript(file, text);
    this.started.add(file);
    const script = isShell ? text.replace(OWN_FOLDER, `/${path.dirname(file)}`) : '';
    if (isShell && (await this.enter(file, script, { ...place, reports, isTest }))) {
      this.launchers.add(file);
      return true;
    }
    if (reports) this.programs.add(file);
    if (reports || isTest)
      this.noteOperands(
        words.filter((word) => isTestPath(word)),
        place.dir,
      );
    return reports || isTest;
  }

  private async enter(name: string, script: string, place: Place): Promise<boolean> {
    if (this.open.has(name)) return false;
    this.open.add(name);
    this.started.add(name);
    return this.walk(script, place).finally(() => this.open.delete(name));
  }

  /** The file that a command executes, itself or through an interpreter. */
  private programOf([first = '', ...rest]: readonly string[], dir: string): string | undefined {
    const hooks = this.hooksOf([first, ...rest], dir, false).flat();
    const names = anyLanguageHas('interpreters', path.basename(first)) ? rest : first.includes('/') ? [first] : [];
    // A variable that is not known most often holds the repository's root.
    const fileAt = (name: string): string => pathFrom(dir, name.replace(/^\$\{?\w+\}?\//, `/${repoOf(dir)}/`));
    // Later words are the program's own arguments.
    const operands = names.filter((name) => !name.startsWith('-')).map(fileAt);
    return operands
      .filter((file) => !hooks.includes(file))
      .slice(0, 1 + names.filter((name) => /^--[^=]*$/.test(name)).length)
      .find((file) => this.graph.has(file));
  }

  private hooksOf(words: readonly string[], dir: string, inAnyLanguage: boolean): Choices[] {
    const phrases = phrasesOf(words);
    return allProtections().flatMap(({ runners, interpreters, hooksOfCommand }) => {
      const isOwn = interpreters?.test(path.basename(words[0] ?? '')) || phrases.some((each) => runners?.test(each));
      return ((inAnyLanguage || isOwn) && hooksOfCommand?.(words, dir)) || [];
    });
  }

  /** Variables such as NODE_OPTIONS hold flags too. */
  private noteHooks({ words, variables }: Command, dir: string, inAnyLanguage: boolean): void {
    const flags = variables.flatMap((word) => [word, ...word.slice(word.indexOf('=') + 1).split(/\s+/)]);
    const hooks = [...this.hooksOf(words, dir, inAnyLanguage), ...this.hooksOf(flags, dir, true)];
    this.hooks.push(...hooks.filter((choices) => choices.some((file) => this.graph.has(file))));
  }

  private noteOperands(words: readonly string[], dir: string): void {
    for (const word of words.filter((each) => /^[^-\s$][^\s$]{0,300}$/.test(each))) {
      const operand = pathFrom(dir, word.replace(/::.*/, ''));
      this.operands.add(operand);
      const files = word.includes('*') ? this.graph.paths().filter(matcherOf(operand)) : [operand];
      for (const file of files)
        if (this.graph.has(file) && languageFor(file) && !hasRole(inRepo(file), 'manifest')) this.programs.add(file);
    }
  }
}

/** Whether a runner that is given this file, folder or pattern finds a file. */
export function matcherOf(operand: string): (file: string) => boolean {
  const matches = picomatch([operand, `${operand}/**`], { dot: true });
  return (file) => matches(file);
}

/** The command from each word on that could be a program, since a runner can follow any wrapper. */
function phrasesOf(words: readonly string[]): string[] {
  const install = words.findIndex((word) => /^(install|add)$/.test(word));
  return words.slice(0, install < 0 ? 8 : install).flatMap((word, index) => {
    if (/^--(?!no|yes|exp|$)[^=]*$|^-R$/.test(words[index - 1] ?? '')) return [];
    const isInstalled = anyLanguageHas('installed', word);
    const program = isInstalled ? path.parse(word).name : index === 0 ? path.basename(word) : word;
    return [program, ...words.slice(index + 1)].join(' ');
  });
}

function runsTests(words: readonly string[]): boolean {
  return phrasesOf(words).some((phrase) => anyLanguageHas('runners', phrase));
}

/** Fills in the variables that are known, and notes those that the command sets. */
function expand(command: Command, variables: Map<string, string>): Command {
  const fill = (word: string): string =>
    word.replace(/\$\{?(\w+)\}?/g, (all, name: string) => variables.get(name) ?? all).slice(0, 10_000);
  const assigned = command.variables.map(fill);
  for (const [name = '', ...value] of command.words.length === 0 ? assigned.map((word) => word.split('=')) : [])
    if (name !== 'REPORT' && value.join('=').replace(/\$$/, '')) variables.set(name, value.join('='));
  const words = command.words.flatMap((word) => (/^\$\{?\w+\}?$/.test(word) ? fill(word).split(/\s+/) : fill(word)));
  return { ...command, variables: assigned, words, redirected: command.redirected.map(fill) };
}
