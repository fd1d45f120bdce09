import { type BuiltIns, listed } from '../shared/diagnostics.ts';

export const builtIns: BuiltIns = {
  everyday: listed('equals isEmpty put stream'),
  methods:
    listed(`toString hashCode compareTo length size get getOrDefault add addAll remove contains containsKey keySet
    values entrySet getKey getValue iterator forEach map filter collect toList toArray sorted findFirst orElse orElseThrow
    isPresent append charAt indexOf substring split replace replaceAll trim strip isBlank startsWith endsWith toLowerCase
    toUpperCase equalsIgnoreCase getBytes getMessage intValue longValue`),
  properties: ['length'],
};
