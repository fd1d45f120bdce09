// node clones-to-report.mjs OUT CLONE CLONE...
// A clone is DIR or OWNER/REPO=DIR. Set MODEL, as in openai/NAME, to run the builtin agent in place of the reference.
import { build, mine, report, run, verify } from 'lockstep-eval';

const [out, ...clones] = process.argv.slice(2);
const shared = { clones, onNotice: console.error };

const { candidates } = await mine(shared);
const built = await build(candidates.slice(0, 10), { ...shared, out: `${out}/instances` });
const dirs = built.filter(({ status }) => status === 'built').map(({ dir }) => dir);

const verifications = await verify(dirs, shared);
const kept = dirs.filter((_, at) => verifications[at].verdict === 'joint');
console.log(`${candidates.length} mined, ${dirs.length} built, ${kept.length} kept`);

if (kept.length > 0) {
  const model = process.env.MODEL;
  const agent = model ? { agent: 'builtin', model, maxCost: 5 } : { agent: 'reference' };
  const { summary } = await run(kept, { ...shared, ...agent, out: `${out}/run` });
  await report(`${out}/run`, { html: `${out}/report.html` });
  console.log(`Pass@1 is ${summary.passAt1}. The report is in ${out}/report.html`);
}
