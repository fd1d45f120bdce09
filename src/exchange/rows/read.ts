import { open } from 'node:fs/promises';
import { z } from 'zod';
import { InputError, messageOf } from '../../instance/errors.ts';
import { readInput } from '../../store/input.ts';
import { type Located, readRecords } from '../../store/records.ts';

const rowSchema = z.record(z.string(), z.unknown(), 'a row must be an object');

export type RawRow = z.output<typeof rowSchema>;

/** The rows of a file of JSON, JSON Lines or Parquet, whatever it is named. */
export async function readRows(file: string): Promise<Located<RawRow>[]> {
  if (!(await isParquet(file))) return readRecords(file, rowSchema, 'instance_id');
  const [{ parquetReadObjects }, { compressors }] = await Promise.all([
    import('hyparquet'),
    import('hyparquet-compressors'),
  ]);
  const { buffer } = new Uint8Array(await readInput(file));
  const rows = await parquetReadObjects({ file: buffer, compressors }).catch((error: unknown) => {
    throw new InputError(`${file}: this is not valid Parquet (${messageOf(error)})`);
  });
  if (rows.length === 0) throw new InputError(`${file}: it holds no records`);
  return rows.map((value, index) => ({ value, where: `${file}, row ${index + 1}` }));
}

/** A file that cannot be opened is left to the other reader, which says why. */
async function isParquet(file: string): Promise<boolean> {
  const handle = await open(file).catch(() => undefined);
  const start = await handle?.read(Buffer.alloc(4), 0, 4, 0).catch(() => undefined);
  await handle?.close();
  return start?.buffer.toString() === 'PAR1';
}
