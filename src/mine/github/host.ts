import { InputError } from '../../instance/errors.ts';

export interface GitHubHost {
  /** As in its web addresses, with the port. */
  name: string;
  /** Where its GraphQL API may be, likeliest first. */
  endpoints: string[];
  /** A proxy or a tunnel on this machine, which does not know the name that links use. */
  isLoopback: boolean;
  token: string | undefined;
  /** The variable that the token came from, or should. */
  tokenVariable: string;
}

export const PUBLIC_HOST = 'github.com';

/** What to tell someone who mines with a token that GitHub limits to chosen repositories: their own, or an app's. */
export function tokenCaveat({ token = '', tokenVariable }: GitHubHost): string | undefined {
  if (!/^(github_pat|gh[su])_/.test(token)) return undefined;
  return (
    `${tokenVariable} holds a fine-grained token. GitHub can hide cross-references from such a token with no error, ` +
    'so links may be missed. To see them all, use a classic token, with --fresh.'
  );
}

/** `given` is a host name, a web address or an API address. */
export function hostOf(given: string = PUBLIC_HOST, env: NodeJS.ProcessEnv = process.env): GitHubHost {
  const address = given.includes('://') ? given : `https://${given}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError('--host must be a URL such as https://github.acme.example');
  if (url.username || url.password)
    throw new InputError('--host may not hold credentials. Put the token in GITHUB_TOKEN.');
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  if (url.protocol === 'http:' && !isLoopback) {
    throw new InputError(`${url.origin} would get the token unencrypted. Use https, or http on this machine only.`);
  }
  const cloud = /^(?:www\.|api\.)?(github\.com|[\w-]+\.ghe\.com)$/.exec(url.host)?.[1];
  const root = url.origin + url.pathname.replace(/(\/api(\/v3)?)?(\/graphql)?\/*$/, '');
  const variables = [...(cloud ? [] : ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN']), 'GITHUB_TOKEN', 'GH_TOKEN'];
  const tokenVariable = variables.find((name) => env[name]?.trim()) ?? 'GITHUB_TOKEN';
  const token = env[tokenVariable]?.trim() || undefined;
  if (token && !/^[\x21-\x7e]+$/.test(token))
    throw new InputError(`${tokenVariable} holds characters that no token has`);
  return {
    name: cloud ?? url.host,
    endpoints: cloud ? [`https://api.${cloud}/graphql`] : [`${root}/api/graphql`, `${root}/graphql`],
    isLoopback,
    token,
    tokenVariable,
  };
}
