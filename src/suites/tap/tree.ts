import { type Line, type Point, readLine } from './lines.ts';

export interface TapTest extends Point {
  /** Came after its own `# Subtest:` line, so it is a test and no mere assertion. */
  announced: boolean;
  /** False when the stream ended inside it. */
  finished: boolean;
  /** The comments since the previous point. */
  comments: string[];
  /** The lines of its YAML block. */
  diagnostics: string[];
  inner?: Block;
}

/** A stream, or the inside of a subtest. */
export interface Block {
  tests: TapTest[];
  plan?: number;
  planFirst?: boolean;
  versioned?: boolean;
  bailOut?: string;
  /** The comments since the last point. */
  comments: string[];
}

/** A block being read, with the name and the inside of a subtest whose own point is yet to come. */
interface Frame {
  block: Block;
  header?: string;
  inner?: Block;
}

const INDENT = 4;
const MAX_DEPTH = 64;

const newFrame = (): Frame => ({ block: { tests: [], comments: [] } });
const indentOf = (line: string): number => line.search(/[^ ]|$/);

/**
 * The streams in a text: more than one when several programs wrote to it in turn. We read TAP ourselves because
 * tap-parser drops all that follows a plan, and does not tell a subtest without children from an assertion.
 */
export function readStreams(text: string): Block[] {
  const reader = new TreeReader();
  const lines = text.split('\n');
  // A last line without its end may have lost a directive, or part of its name.
  if (/^ *ok\b/.test(lines.at(-1) ?? '') && !/^1\.\.\d/m.test(text)) lines.pop();
  for (const line of lines) reader.read(line);
  return reader.end();
}

class TreeReader {
  private readonly streams: Block[] = [];
  private frames: Frame[] = [newFrame()];
  /** The point that a YAML block would belong to. */
  private last?: { test: TapTest; indent: number };
  private yamlIndent?: number;

  read(raw: string): void {
    const indent = indentOf(raw);
    const text = raw.slice(indent);
    if (this.readYaml(raw, indent, text)) return;
    const depth = indent / INDENT;
    if (Number.isInteger(depth) && depth <= MAX_DEPTH) this.take(readLine(text), depth);
  }

  end(): Block[] {
    this.endStream();
    return this.streams;
  }

  private readYaml(raw: string, indent: number, text: string): boolean {
    if (!this.last) return false;
    if (this.yamlIndent === undefined) {
      if (text.trimEnd() === '---' && indent > this.last.indent) this.yamlIndent = indent;
      return this.yamlIndent !== undefined;
    }
    const ended = indent === this.yamlIndent && text.trimEnd() === '...';
    const abandoned = indent < this.yamlIndent && ['point', 'plan', 'header', 'version'].includes(readLine(text).kind);
    if (ended || abandoned) this.yamlIndent = undefined;
    else this.last.test.diagnostics.push(raw.slice(Math.min(indent, this.yamlIndent)));
    return !abandoned;
  }

  private take(line: Line, depth: number): void {
    if (line.kind === 'point') this.takePoint(line.point, depth);
    else if (line.kind === 'plan') this.takePlan(line.count, depth);
    else if (line.kind === 'comment') this.frames[depth]?.block.comments.push(line.text);
    else if (line.kind === 'bail') this.root().bailOut ??= line.text;
    else if (line.kind === 'open' && this.last) this.last.test.buffered = true;
    else if (line.kind === 'close' && this.frames[depth]?.block.tests.at(-1)?.buffered) this.closeBrace(depth);
    else if (line.kind === 'header') this.takeHeader(line.name, depth);
    else if (line.kind === 'version' && depth === 0) {
      this.endStream();
      this.root().versioned = true;
    }
  }

  private takeHeader(name: string, depth: number): void {
    if (depth === 0 && this.isOver()) this.endStream();
    const frame = this.enter(depth);
    this.abandon(frame);
    frame.header = name;
  }

  private takePlan(count: number, depth: number): void {
    if (depth === 0 && this.root().plan !== undefined) this.endStream();
    const frame = this.enter(depth);
    this.abandon(frame);
    frame.block.plan ??= count;
    frame.block.planFirst ??= frame.block.tests.length === 0;
  }

  private takePoint(point: Point, depth: number): void {
    if (depth === 0 && this.isOver()) this.endStream();
    const header = this.frames[depth]?.header;
    const announced = header !== undefined && header.trim() === point.name.trim();
    const running = this.frames[depth + 1]?.block;
    // Logged by a subtest that is still running, and so not its result.
    if (header && !announced && point.ok && !point.timed && (!running || isShort(running))) return;
    const frame = this.enter(depth);
    const { block, inner } = frame;
    const test = { ...point, announced, finished: true, comments: block.comments, diagnostics: [], inner };
    block.tests.push(test);
    block.comments = [];
    frame.header = frame.inner = undefined;
    this.last = { test, indent: depth * INDENT };
  }

  private closeBrace(depth: number): void {
    const test = this.frames[depth]?.block.tests.at(-1);
    this.enter(depth);
    if (!test) return;
    test.name = test.timed ? test.name : test.name.replace(/ ?\{$/, '');
    Object.assign(test, { buffered: false, finished: true, announced: true });
  }

  /** Opens or closes blocks until the one at `depth` is the innermost. */
  private enter(depth: number): Frame {
    this.last = undefined;
    while (this.frames.length > depth + 1) this.leave();
    while (this.frames.length <= depth) this.frames.push(newFrame());
    return this.frames[depth] as Frame;
  }

  private leave(): void {
    const frame = this.frames.pop() as Frame;
    const parent = this.frames.at(-1) as Frame;
    this.abandon(frame);
    const opener = parent.header === undefined ? parent.block.tests.at(-1) : undefined;
    if (opener?.buffered && !opener.inner) Object.assign(opener, { inner: frame.block, finished: false });
    else parent.inner = frame.block;
  }

  /** Records a subtest that began and got no result. */
  private abandon(frame: Frame): void {
    const { header: name, inner, block } = frame;
    frame.header = frame.inner = undefined;
    if (name === undefined) return;
    const point = { ok: false, name, dashed: true, skip: false, timed: false, buffered: false };
    block.tests.push({ ...point, announced: true, finished: false, comments: [], diagnostics: [], inner });
  }

  private root(): Block {
    return (this.frames[0] as Frame).block;
  }

  private isOver(): boolean {
    return this.root().plan !== undefined && !this.root().planFirst;
  }

  private endStream(): void {
    this.abandon(this.enter(0));
    const { tests, plan, versioned, bailOut } = this.root();
    if (tests.length > 0 || plan !== undefined || versioned || bailOut) this.streams.push(this.root());
    this.frames = [newFrame()];
  }
}

/** Ended without a plan, or before the plan was met. */
export function isShort({ plan, tests }: Block): boolean {
  return plan === undefined || tests.length < plan;
}
