import path from 'node:path/posix';
import { remember } from '../../../common/memory.ts';
import type { Snapshot } from '../../shared/ecosystem.ts';
import { looseJson, tableAt } from '../../shared/loose.ts';
import { ON_DISK } from './install.ts';
import { rangesOf } from './units.ts';

/** A package from a registry that the change replaces with a folder that it adds. */
export interface Replacement {
  name: string;
  folder: string;
  isForDevelopment: boolean;
}

/**
 * One installation serves every cell, so the link to such a folder is in all of them. Where the folder were missing,
 * tests that passed before the change would fail, and seem to need it.
 */
export function replacementsIn(base: Snapshot, head: Snapshot): Replacement[] {
  // Every changed file asks.
  return remember(head, `replacements ${base.commit}`, () => findReplacements(base, head));
}

function findReplacements(base: Snapshot, head: Snapshot): Replacement[] {
  return head.packages
    .filter(({ ecosystem }) => ecosystem === 'npm')
    .flatMap(({ dir }) => {
      const file = path.join(dir, 'package.json');
      if (base.text(file) === head.text(file)) return [];
      const [before, after] = [looseJson(base.text(file) ?? ''), looseJson(head.text(file) ?? '')];
      return [...rangesOf(after)].flatMap(([name, range]) => {
        const [target, earlier] = [ON_DISK.exec(range)?.[1], rangesOf(before).get(name)];
        if (target === undefined || earlier === undefined || ON_DISK.test(earlier)) return [];
        const folder = path.join(dir, target, '/');
        const isAdded = head.files.includes(`${folder}package.json`) && !base.files.includes(`${folder}package.json`);
        return isAdded ? [{ name, folder, isForDevelopment: !(name in tableAt(after, 'dependencies')) }] : [];
      });
    });
}
