import { go } from './go/ecosystem/index.ts';
import { maven } from './java/ecosystem/index.ts';
import { npm } from './javascript/ecosystem/index.ts';
import { python } from './python/ecosystem/index.ts';
import { cargo } from './rust/ecosystem/index.ts';
import type { Ecosystem } from './shared/ecosystem.ts';

/** In the order in which their scripts run: what compiles to native code comes before what loads it. */
export const ECOSYSTEMS: readonly Ecosystem[] = [cargo, go, maven, npm, python];
