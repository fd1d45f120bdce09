import { readdir } from 'node:fs/promises';
import { unlessMissing } from '../../store/files.ts';
import { UTC, ZONES } from '../machine.ts';
import { call } from './engine.ts';
import { tarOf } from './images.ts';
import type { DockerSession } from './session.ts';

/** Two more copies of every zone, and a link to the host's choice of one. */
const LEFT_OUT = ['posix', 'right', 'localtime'];

/** A slim image has no time zone data, so it gets the host's copy of that public database. */
export async function addTimeZones(session: DockerSession): Promise<void> {
  const names = ((await unlessMissing(readdir(ZONES))) ?? []).filter((name) => !LEFT_OUT.includes(name));
  const { exitCode } = await session.exec(`[ ! -e ${UTC} ] && mkdir -p ${ZONES}`, { timeoutSeconds: 600 });
  if (names.length === 0 || exitCode !== 0) return;
  await call('copy the time zones', session.container.putArchive(tarOf(ZONES, names), { path: ZONES }));
}
