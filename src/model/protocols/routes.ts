import { chat } from './chat.ts';
import { gemini } from './gemini.ts';
import { messages } from './messages.ts';
import type { Protocol } from './protocol.ts';
import { responses } from './responses.ts';

export interface Route {
  protocol: Protocol;
  /** At the provider, after its version. */
  path: string;
  /** False for a call that only counts tokens. */
  metered: boolean;
  /** It takes no reasoning effort, temperature or output limit, though it is metered. */
  plain?: true;
  /** The model that the path named. */
  model?: string;
}

const FIXED: Record<string, Omit<Route, 'path'>> = {
  '/chat/completions': { protocol: chat, metered: true },
  '/responses': { protocol: responses, metered: true },
  '/responses/compact': { protocol: responses, metered: true, plain: true },
  '/responses/input_tokens': { protocol: responses, metered: false },
  '/messages': { protocol: messages, metered: true },
  '/messages/count_tokens': { protocol: messages, metered: false },
};

/** Clients differ on whether the version belongs to the address or to the path, so it may come twice or not at all. */
export function withoutVersion(pathname: string): string {
  return pathname.replace(/^(\/+v1(alpha|beta)?(?=\/))*\/+/, '/');
}

/** Only calls to a model have a route: the real key could also read files, start batches and spend unseen. */
export function routeOf(target: string, model: string): Route | undefined {
  const [pathname = '', search] = target.split('?');
  const path = withoutVersion(pathname);
  const kept = new URLSearchParams(
    [...new URLSearchParams(search)].filter(([name]) => name === 'alt' || name === 'beta'),
  );
  const query = kept.size > 0 ? `?${kept}` : '';
  const fixed = FIXED[path];
  if (fixed) return { ...fixed, path: path + query };
  const [, asked, action] = /^\/models\/(.+):(generateContent|streamGenerateContent|countTokens)$/.exec(path) ?? [];
  if (!asked) return undefined;
  const name = encodeURI(model.replace(/^models\//, ''));
  return {
    protocol: gemini,
    path: `/models/${name}:${action}${query}`,
    metered: action !== 'countTokens',
    model: asked,
  };
}
