// Just enough of the shell's grammar to see which programs a script starts. `shell-quote` reads a single line.

const TOKEN = /#[^\n]*|\d?[<>]+&?|&>|&&|\|\||[;&|()\n`]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()<>`'"\\])+/gs;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
/** Words that only lead up to a command. */
const LEAD =
  /^(if|then|elif|else|do|while|until|!|\{|exec|time|timeout|env|export|nice|nohup|xargs|npx|cross-env|c8|nyc|xvfb-run|bundle|poetry|uv|run|-.*|\d[\d.]*[smh]?)$/;

export interface Command {
  /** Its NAME=VALUE words. */
  variables: string[];
  /** From the program on, without quotes. */
  words: string[];
  /** The files of its redirections. */
  redirected: string[];
  inBackground: boolean;
}

export function commandsOf(script: string): Command[] {
  const begin = (): Command => ({ variables: [], words: [], redirected: [], inBackground: false });
  let current = begin();
  const commands = [current];
  let previous = '';
  for (const [token] of script.replace(/\\\r?\n/g, ' ').matchAll(TOKEN)) {
    const word = token.replace(QUOTED, (_, single, double, escaped) => single ?? double ?? escaped);
    if (/^(&&|\|\||[;&|()\n`])$/.test(token)) {
      current.inBackground = token === '&';
      current = begin();
      commands.push(current);
    } else if (/^(#|\d?[<>]|&>)/.test(token)) {
      // A comment, or a redirection, whose file comes next.
    } else if (/^(\d?[<>]|&>)/.test(previous)) current.redirected.push(word);
    else if (current.words.length > 0) current.words.push(word);
    else if (ASSIGNMENT.test(token)) current.variables.push(word);
    else if (!LEAD.test(word)) current.words.push(word);
    previous = token;
  }
  return commands.filter(({ variables, words, redirected }) => variables.length + words.length + redirected.length > 0);
}

/** Whether two scripts differ, and only in the arguments of programs that `isCompiler` accepts. */
export function differInCompilerArguments(a: string, b: string, isCompiler: (program: string) => boolean): boolean {
  const outline = (script: string): string =>
    script
      .replace(/\\\r?\n/g, ' ')
      .split(/(&&|[;\n])/)
      .map((step) => {
        const [program = '', ...rest] = step
          .trim()
          .replace(/^[@-]|^npx /, '')
          .split(/[ \t]+/);
        // An argument that starts a command, or sends output somewhere, is more than an argument.
        const isPlain = !/[|&<>`'"#]|\$\((?![\w.-]+\))|REPORT/.test(rest.join(' '));
        return isPlain && isCompiler(program.replace(/^.*\//, '')) ? program : step;
      })
      .join('');
  return a !== b && outline(a) === outline(b);
}

/** By its first line where that names a program, and else by its name. */
export function isShellScript(file: string, text: string): boolean {
  return text.startsWith('#!') ? /^.*\b(ba|da|z|k)?sh\b/.test(text) : /(\.(ba)?sh|\/[^./]+)$/.test(file);
}
