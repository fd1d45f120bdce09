import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import type { Judge } from '../classify/judge.ts';
import { InfrastructureError } from '../instance/errors.ts';
import type { Executor } from '../jobs/executor.ts';
import { tagged } from '../model/quoting.ts';
import { packagePath } from '../store/package.ts';
import { askAgent, type Reviewer } from './ask.ts';

/** Puts to an agent the very question that a model would get. */
export function agentJudge(reviewer: Reviewer, executor: Executor): Judge {
  return {
    model: reviewer.name,
    async json({ system, prompt, instance }, schema) {
      const brief = [
        system,
        (await readFile(packagePath('assets/agents/judge.md'), 'utf8')).trim(),
        JSON.stringify(z.toJSONSchema(schema)),
        tagged('material', prompt),
      ].join('\n\n');
      const asked = await askAgent(executor, reviewer, instance, { brief, schema });
      if ('problem' in asked) throw new InfrastructureError(asked.problem);
      return asked;
    },
  };
}
