import { calcPrice, findProvider } from '@pydantic/genai-prices';
import { z } from 'zod';
import { InputError } from '../instance/errors.ts';
import { readYaml } from '../store/yaml.ts';
import type { ModelId } from './endpoint.ts';
import type { Tokens } from './protocols/protocol.ts';

const perMillion = z.number().nonnegative();

/** US dollars for a million tokens. Cached tokens cost as much as other input unless they have a price. */
const priceSchema = z.strictObject({
  input: perMillion,
  output: perMillion,
  cachedInput: perMillion.optional(),
  cacheWrite: perMillion.optional(),
});

export const pricesFileSchema = z.strictObject({
  format: z.literal(1).default(1),
  /** By `PROVIDER/NAME`, or by the name alone. */
  models: z.record(z.string(), priceSchema),
});

export type Price = z.output<typeof priceSchema>;

/** The cost of one call. */
export type Tariff = (tokens: Tokens) => number;

async function readPrice(file: string, { provider, name }: ModelId): Promise<Price | undefined> {
  const prices = new Map(Object.entries((await readYaml(file, pricesFileSchema)).models));
  return prices.get(`${provider}/${name}`) ?? prices.get(name);
}

/** The price list's entry for a model: at the service that `baseUrl` names, or else at the provider. */
export function listingOf(model: ModelId & { baseUrl?: string }): ReturnType<typeof calcPrice> {
  const providerId = (model.baseUrl && findProvider({ providerApiUrl: model.baseUrl })?.id) || model.provider;
  return calcPrice({ input_tokens: 1, output_tokens: 1 }, model.name, { providerId });
}

/** The user's price, or the list price, or undefined. */
export function tariffOf(model: ModelId & { baseUrl?: string }, price: Price | undefined): Tariff | undefined {
  if (price) return (tokens) => costAt(price, tokens);
  const providerId = listingOf(model)?.provider.id;
  if (!providerId) return undefined;
  return (tokens) => {
    const { fresh, read, written } = splitInput(tokens);
    const usage = {
      input_tokens: fresh + read + written,
      cache_read_tokens: read,
      cache_write_tokens: written,
      output_tokens: tokens.outputTokens,
    };
    return calcPrice(usage, model.name, { providerId })?.total_price ?? 0;
  };
}

/** Reads a model's price from the user's file, if there is one. Under a cap, a model with no price is an InputError. */
export async function priceFor(
  model: ModelId & { baseUrl?: string },
  { file, capped, onNotice }: { file?: string | undefined; capped: boolean; onNotice?(text: string): void },
): Promise<Price | undefined> {
  const name = `${model.provider}/${model.name}`;
  const price = file ? await readPrice(file, model) : undefined;
  if (!tariffOf(model, price)) {
    if (capped)
      throw new InputError(`the price of ${name} is unknown, so no cost limit can be kept. Give it with --prices.`);
    onNotice?.(`The price of ${name} is unknown, so costs will be too. You can give it with --prices.`);
  } else if (file && !price) onNotice?.(`${file} does not name ${name}, so its list price is used.`);
  return price;
}

/** Sums of dollars, without the noise of binary fractions that would tip a comparison with a cap. */
export function addCost(a: number, b: number): number {
  return Math.round((a + b) * 1e10) / 1e10;
}

function costAt({ input, output, cachedInput = input, cacheWrite = input }: Price, tokens: Tokens): number {
  const { fresh, read, written } = splitInput(tokens);
  return (fresh * input + read * cachedInput + written * cacheWrite + tokens.outputTokens * output) / 1e6;
}

function splitInput({
  inputTokens,
  cachedTokens: read,
  cacheWriteTokens: written,
}: Tokens): Record<'fresh' | 'read' | 'written', number> {
  return { fresh: Math.max(0, inputTokens - read - written), read, written };
}
