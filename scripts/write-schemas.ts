// Writes schemas/ from the zod schemas that each folder's formats.ts lists. With --check, fails if they are stale.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';

const check = process.argv.includes('--check');
mkdirSync('schemas', { recursive: true });

for (const folder of readdirSync('src').filter((name) => existsSync(`src/${name}/formats.ts`))) {
  const { STORED_FORMATS }: { STORED_FORMATS: Record<string, z.ZodType> } = await import(`../src/${folder}/formats.ts`);
  for (const [name, schema] of Object.entries(STORED_FORMATS)) {
    const file = `schemas/${name}.schema.json`;
    const text = `${JSON.stringify({ title: `Lockstep ${name}`, ...z.toJSONSchema(schema, { io: 'input' }) }, null, 2)}\n`;
    if (!check) writeFileSync(file, text);
    else if (!existsSync(file) || readFileSync(file, 'utf8') !== text) {
      console.error(`${file} is stale: run \`npm run schemas\``);
      process.exitCode = 1;
    }
  }
}
