import { type Command, Option } from 'commander';
import { stopGracefully } from '../interrupt.ts';
import { repeated, type SharedFlags, withSharedFlags } from '../options.ts';
import { print, printJson } from '../terminal.ts';

interface Flags extends SharedFlags {
  out: string;
  clone?: string[];
  image?: string;
  recipes?: string;
  tests: 'related' | 'all';
}

export function register(program: Command): void {
  withSharedFlags(program.command('build'))
    .description('turn candidates into instances')
    .argument('<candidates>', 'a file of candidates')
    .requiredOption('--out <dir>', 'where to write the instances')
    .option('--clone <clone>', 'read a repository from this clone: DIR or OWNER/REPO=DIR (repeatable)', repeated)
    .option('--image <image>', 'the Docker image of every instance')
    .option('--recipes <file>', 'override what is inferred, for each repository')
    .addOption(new Option('--tests <which>', 'the tests to run').choices(['related', 'all']).default('related'))
    .action(async (file: string, flags: Flags) => {
      const { buildCandidate } = await import('../../build/build.ts');
      const { readRecipes } = await import('../../build/recipes.ts');
      const { openClones } = await import('../../git/clones.ts');
      const { candidateSchema } = await import('../../instance/candidate.ts');
      const { readRecords } = await import('../../store/records.ts');
      const { defaultCacheDir } = await import('../../store/cache.ts');
      const options = {
        ...flags,
        clones: await openClones(flags.clone ?? []),
        recipes: flags.recipes ? await readRecipes(flags.recipes) : {},
        cacheDir: defaultCacheDir(),
        signal: stopGracefully(),
      };
      const instances = [];
      for (const { value } of await readRecords(file, candidateSchema, 'id')) {
        const result = await buildCandidate(value, options);
        instances.push(result);
        if (result.status !== 'built' && result.exitCode) process.exitCode = result.exitCode;
        const detail = result.status === 'built' ? result.notes : [result.reason];
        if (!flags.json) print([`${result.id}: ${result.status}`, ...detail].join('\n  '));
      }
      if (flags.json) printJson({ instances });
    });
}
