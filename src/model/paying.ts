import type { Allowance } from './allowance.ts';
import { type ModelClient, modelClient } from './client.ts';
import { endpointOf } from './endpoint.ts';
import { checkModel } from './preflight.ts';
import { type Price, priceFor, tariffOf } from './prices.ts';

/** How a command's models are paid for. */
export interface Purse {
  /** Shared by all of them. Undefined for no cap. */
  allowance: Allowance | undefined;
  /** The user's file of prices. */
  prices: string | undefined;
}

/** Checks that the provider takes the model and that the cap can be kept. Gives the user's price for it, if any. */
export async function termsFor(model: string, { allowance, prices }: Purse): Promise<Price | undefined> {
  const endpoint = endpointOf(model);
  const price = await priceFor(endpoint, { file: prices, capped: allowance !== undefined });
  await checkModel(endpoint);
  return price;
}

export async function payingClient(model: string, purse: Purse): Promise<ModelClient> {
  const tariff = tariffOf(endpointOf(model), await termsFor(model, purse));
  return modelClient(model, process.env, purse.allowance && tariff && { allowance: purse.allowance, tariff });
}
