/**
 * By the language that is ported to, those that it is ported from. Apart from the registry, which every command
 * would otherwise load just to list these.
 */
export const PORTS: ReadonlyMap<string, readonly string[]> = new Map([
  ['javascript', ['python']],
  ['rust', ['c', 'c++']],
]);
