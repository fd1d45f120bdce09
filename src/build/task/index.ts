import type { Candidate } from '../../instance/candidate.ts';
import type { Category, Manifest } from '../../instance/manifest.ts';
import { MalformedAnswerError, type ModelClient } from '../../model/client.ts';
import { categoryOf, type Traits } from './category.ts';
import { intentOf } from './intent.ts';
import { type Interface, interfacesOf } from './interface.ts';
import { type Material, readMaterial, type TaskPart } from './material.ts';
import { provenanceOf } from './provenance.ts';
import { renderIntent, renderTask, type Section } from './render.ts';
import { secretsOf } from './secrets.ts';
import { type Rewrite, rewrite } from './with-model.ts';

export type { TaskPart } from './material.ts';

const MIN_INTENT_WORDS = 25;

export interface DescribeOptions {
  candidate: Candidate;
  /** Upstream first. */
  parts: readonly TaskPart[];
  /** Where `mine` left the issues and discussions. Without it, only git is read. */
  cacheDir?: string;
  model?: ModelClient;
  signal?: AbortSignal;
}

export interface Description {
  /** The text of task.md. */
  task: string;
  category: Category;
  metadata: Manifest['metadata'];
  notes: string[];
  /** What `task` was rendered from, and how. */
  sections: Section[];
  render(sections: readonly Section[]): string;
}

/** Writes what the agent is told, and what is recorded of where it came from. */
export async function describeChange({
  candidate,
  parts,
  cacheDir,
  model,
  signal,
}: DescribeOptions): Promise<Description> {
  const materials = await Promise.all(parts.map((part) => readMaterial(part, cacheDir)));
  const secrets = await secretsOf(materials);
  const interfaces = await interfacesOf(materials);
  const names = interfaces.flatMap((each) => [
    ...each.names,
    ...each.definitions.map(({ definition }) => definition.name),
  ]);
  const sections = materials.map((material, index): Section => {
    const needs = interfaces[index] as Interface;
    return { name: material.part.name, intent: intentOf(material, secrets, names), needs };
  });
  const title = titleOf(sections);
  const description = renderIntent(sections, title);
  const draft = renderTask(title, description, sections);

  const notes: string[] = [];
  let written: Rewrite | undefined;
  try {
    written = model && (await rewrite(model, { draft, materials, secrets, signal }));
  } catch (error) {
    if (!(error instanceof MalformedAnswerError)) throw error;
  }
  if (!written?.description) written = undefined;
  if (model && !written) notes.push(`${model.model} gave no usable task, so task.md is written without it`);
  if (!written && description.split(/\s+/).length < MIN_INTENT_WORDS) {
    notes.push('the authors said little about this change: read task.md, or have a model write it with --model');
  }
  const render: Description['render'] = (listed) =>
    renderTask(written?.title || title, written?.description ?? description, listed);
  return {
    task: render(sections),
    sections,
    render,
    category: candidate.category ?? written?.category ?? categoryOf(traitsOf(materials, interfaces)),
    metadata: { ...(await provenanceOf(candidate, materials)), taskWrittenBy: (written && model?.model) ?? 'template' },
    notes,
  };
}

/** The last repository's, unless all that it says is that a dependency moves. */
function titleOf(sections: readonly Section[]): string {
  const titles = sections.map(({ intent }) => intent.title).filter(Boolean);
  const title = titles.findLast((each) => !/^(bump|up(date|grade)|uprev|deps)\b/i.test(each)) ?? titles.at(-1);
  return title?.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()) ?? 'Make the change described below';
}

function traitsOf(materials: readonly Material[], interfaces: readonly Interface[]): Traits {
  const entries = interfaces.flatMap(({ definitions }) => definitions);
  return {
    headlines: materials.flatMap(({ messages, discussions }) => {
      const last = messages.at(-1)?.text.replace(/^Merge pull request.*\s*/, '');
      const subject = (last || messages.find(({ isMerge }) => !isMerge)?.text)?.split('\n', 1) ?? [];
      return [...subject, ...discussions.flatMap(({ pull, labels }) => [pull.title, ...labels])];
    }),
    sources: materials.map(({ sources }) => sources.map(({ file }) => file)),
    addsInterface:
      entries.some(({ isNew }) => isNew) || interfaces.some(({ names, exports }) => names.length + exports.length > 0),
    changesInterface: entries.some(({ isNew }) => !isNew),
  };
}
