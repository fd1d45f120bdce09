/** What one source file says of itself. Plain data; lines count from 1. */
export interface Outline {
  definitions: Definition[];
  /** The names under which other files can reach its top level. `*` stands for names that cannot be listed. */
  exports: string[];
  imports: Import[];
  uses: Use[];
  fields: Field[];
  strings: Literal[];
  /** Regular expressions, where the language has a literal for them. */
  patterns: Literal[];
  routes: Route[];
  /** Python's docstrings too. */
  comments: Comment[];
  errors: Literal[];
}

export interface Definition {
  name: string;
  /** A struct or record is a `class`, a trait an `interface`, an enum's member a `field`. */
  kind: 'function' | 'method' | 'class' | 'interface' | 'enum' | 'type' | 'variable' | 'field' | 'module';
  /** The type or object that it is a member of. What a function defines inside itself is not listed. */
  owner?: string;
  /** By the language's own rule. A member is judged by itself, whether or not its owner is public. */
  public: boolean;
  /** On one line, without the body. */
  signature: string;
  /** For what can be called. A receiver (`self`, `this`) is not among them. */
  parameters?: Parameter[];
  /** Python's, as written. */
  decorators?: string[];
  doc?: string;
  /** A field's name once serialised, where a tag or an annotation gives one. */
  serialName?: string;
  line: number;
  endLine: number;
}

export interface Parameter {
  name: string;
  optional: boolean;
  /** Takes any number of further arguments. */
  rest?: 'positional' | 'keyword';
  keywordOnly?: true;
  /** The keys that it is destructured into. */
  keys?: string[];
}

export interface Import {
  /** As written. */
  module: string;
  /** What is taken from it. Left out when the module is taken whole; `*` when all its names are. */
  name?: string;
  /** What the file calls it. */
  local?: string;
  line: number;
}

/** A mention of a name, other than where it is defined. */
export interface Use {
  name: string;
  /** For a member: the text before the dot or `::`, shortened. */
  receiver?: string;
  call?: Call;
  line: number;
}

export interface Call {
  /** The text of each positional argument, shortened. */
  arguments: string[];
  keywords: string[];
  /** An argument is unpacked, so the count is unknown. */
  spread: boolean;
}

/** A key of an object, dictionary or struct. A read with a dot is a `Use`. */
export interface Field {
  name: string;
  access: 'write' | 'read';
  line: number;
}

export interface Literal {
  /** Of a string: without quotes, escapes as written, and `{}` for each interpolation. */
  text: string;
  line: number;
}

export interface Route {
  /** With `{}` for each parameter, and no host or query. */
  path: string;
  method?: string;
  line: number;
}

export interface Comment {
  text: string;
  line: number;
  endLine: number;
  /** Offsets into the file's text. */
  start: number;
  end: number;
}
