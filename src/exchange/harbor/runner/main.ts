// Bundled into every exported task, so that Harbor's reward comes from the very code that `grade` runs.
import { readFileSync } from 'node:fs';
import { messageOf } from '../../../instance/errors.ts';
import { SPEC, type Spec, TOOLS } from '../places.ts';
import { Container } from './container.ts';
import { supervise } from './services.ts';
import { build, collect, grade, setup, start } from './steps.ts';

const [verb = '', serviceName] = process.argv.slice(2);
const spec: Spec = JSON.parse(readFileSync(`${TOOLS}/${SPEC}`, 'utf8'));
const { LOCKSTEP_NODE_OPTIONS, ...inherited } = process.env as Record<string, string>;
const env = { ...inherited, ...(LOCKSTEP_NODE_OPTIONS && { NODE_OPTIONS: LOCKSTEP_NODE_OPTIONS }) };
process.env.PATH = `${TOOLS}/bin:${process.env.PATH}`;

try {
  const service = spec.instance.services.find(({ name }) => name === serviceName);
  const step = new Map(Object.entries({ setup, build, start, collect, grade })).get(verb);
  if (verb === 'supervise' && service) supervise(spec.instance, service, env);
  else if (step) await step(new Container(spec, env));
  else throw new Error(`there is no step "${verb}"`);
} catch (error) {
  console.error(`lockstep: ${messageOf(error)}`);
  process.exitCode = 1;
}
