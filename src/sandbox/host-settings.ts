import { homedir } from 'node:os';
import path from 'node:path';
import { rootCertificates } from 'node:tls';
import { readIfPresent } from '../store/files.ts';
import type { SandboxFile } from './sandbox.ts';

const PROXY = /^(https?|all|no)_proxy$/i;
const REGISTRY = new RegExp(
  `^(${[
    '(npm_config|corepack_npm|yarn)_registry',
    'yarn_npm_registry_server',
    'pip_(index_url|extra_index_url|trusted_host|default_timeout)',
    'uv_(index|index_url|default_index|extra_index_url|python_install_mirror)',
    'go(proxy|sumdb|nosumdb|noproxy|private|insecure)',
    'cargo_registries_\\w+_index',
    'rustup_(dist_server|update_root)',
    '(conda|mamba)_channel_alias',
    'lockstep_mirror_\\w+',
  ].join('|')})$`,
  'i',
);
const CA_VARIABLES = [
  'SSL_CERT_FILE',
  'NODE_EXTRA_CA_CERTS',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'PIP_CERT',
  'GIT_SSL_CAINFO',
  'CARGO_HTTP_CAINFO',
];
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];
// A login is passed on only as a `${VARIABLE}`, which stays empty unless the user gives it with --secret.
const NPMRC_LINE = /^\s*((@[\w.-]+:)?registry|(https-|no)?proxy|strict-ssl)\s*=|^\s*\/\/\S+\s*=\s*"?\$\{\w+\}"?\s*$/;
const PIP_LINE = /^\s*(index[-_]url|extra[-_]index[-_]url|trusted[-_]host)\s*[=:]\s*(\S.*)$/;

export function proxySettings(env: NodeJS.ProcessEnv = process.env): Record<string, string> {
  return pick(env, PROXY);
}

/** What setup needs to reach the registries as the host does. `dir` is where the files will lie in the sandbox. */
export async function hostSettings(dir: string): Promise<{ env: Record<string, string>; files: SandboxFile[] }> {
  const { env } = process;
  const home = homedir();
  const bundles = await texts([...SYSTEM_BUNDLES, ...CA_VARIABLES.map((name) => env[name])]);
  const certificates = [...bundles, ...rootCertificates]
    .join('\n')
    .match(/-+BEGIN CERTIFICATE[^_]*?END CERTIFICATE-+/g);
  const npmrc = await lines([env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig ?? path.join(home, '.npmrc')]);
  const pipFiles = ['/etc/pip.conf', `${home}/.pip/pip.conf`, `${home}/.config/pip/pip.conf`, env.PIP_CONFIG_FILE];
  const pip = (await lines(pipFiles)).flatMap((line) => {
    const [, name, value] = PIP_LINE.exec(line) ?? [];
    return name && value ? [[`PIP_${name.toUpperCase().replaceAll('-', '_')}`, value.trim()]] : [];
  });
  return {
    env: {
      ...Object.fromEntries(pip),
      ...proxySettings(env),
      ...pick(env, REGISTRY),
      ...Object.fromEntries(CA_VARIABLES.map((name) => [name, `${dir}/ca.pem`])),
      NPM_CONFIG_USERCONFIG: `${dir}/npmrc`,
    },
    files: [
      { path: 'ca.pem', content: Buffer.from(`${[...new Set(certificates)].join('\n')}\n`) },
      { path: 'npmrc', content: Buffer.from(`${npmrc.filter((line) => NPMRC_LINE.test(line)).join('\n')}\n`) },
    ],
  };
}

function pick(env: NodeJS.ProcessEnv, pattern: RegExp): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && pattern.test(name) ? [[name, value]] : [])),
  );
}

async function texts(files: (string | undefined)[]): Promise<string[]> {
  const read = async (file: string): Promise<string> => String((await readIfPresent(file).catch(() => '')) ?? '');
  return Promise.all([...new Set(files)].flatMap((file) => (file ? [read(file)] : [])));
}

async function lines(files: (string | undefined)[]): Promise<string[]> {
  return (await texts(files)).flatMap((text) => text.split(/\r?\n/));
}
