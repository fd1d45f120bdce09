import { cargo } from './cargo/index.ts';
import type { Ecosystem } from './ecosystem.ts';
import { go } from './go/index.ts';
import { maven } from './maven/index.ts';
import { npm } from './npm/index.ts';
import { python } from './python/index.ts';

/** In the order in which their scripts run: what compiles to native code comes before what loads it. */
export const ECOSYSTEMS: readonly Ecosystem[] = [cargo, go, maven, npm, python];
