import { isOpenAiReasoner, type ModelId } from './endpoint.ts';
import { listingOf } from './prices.ts';

/** In tokens. Undefined where it is not known. */
export interface Capacity {
  context: number | undefined;
  output: number | undefined;
}

/** What a model can read and write in one call, for agents that must be told. */
export async function capacityOf(model: ModelId & { baseUrl?: string }): Promise<Capacity> {
  const context = listingOf(model)?.model.context_window;
  const name = model.name.replace(/.*\//, '');
  if (name.includes('claude-')) {
    const { getModelCapabilities } = await import('@ai-sdk/anthropic/internal');
    return { context, output: getModelCapabilities(name.replaceAll('.', '-')).maxOutputTokens };
  }
  if (/^gemini-(2\.5|[3-9])/.test(name)) return { context: context ?? 1_048_576, output: 65_536 };
  return { context, output: isOpenAiReasoner(name) ? (name.startsWith('o') ? 100_000 : 128_000) : undefined };
}
