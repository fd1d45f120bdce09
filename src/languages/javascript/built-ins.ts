import { type BuiltIns, listed } from '../shared/diagnostics.ts';

const TYPES = [Object, Array, String, Number, Map, Set, Promise, Date, RegExp, Function, Error, Buffer, URL];
const HOLDERS = [...[...TYPES, URLSearchParams].flatMap((type) => [type, type.prototype]), Math, JSON];

export const builtIns: BuiltIns = {
  everyday: [...HOLDERS.flatMap((holder) => Object.getOwnPropertyNames(holder)), ...listed('on once emit end')],
  properties: listed('length size message'),
};
