import { homedir } from 'node:os';
import type { HostTools } from '../shared/host.ts';

// A login is passed on only as a `${VARIABLE}`, which stays empty unless the user gives it with --secret.
const NPMRC_LINE = /^\s*((@[\w.-]+:)?registry|(https-|no)?proxy|strict-ssl)\s*=|^\s*\/\/\S+\s*=\s*"?\$\{\w+\}"?\s*$/;

/** npm 12 skips install scripts with only a warning, and refuses git and URL dependencies. A setup must mean one thing. */
const AS_BEFORE_NPM_12 = {
  npm_config_dangerously_allow_all_scripts: 'true',
  npm_config_allow_git: 'all',
  npm_config_allow_remote: 'all',
};

export const host: HostTools = {
  programs: ['node', 'npm'],
  versions: { npm: '--version' },
  // Node looks upwards for one, and the user's would decide how the repositories' files are loaded.
  fence: { 'package.json': '{}' },
  registries: /^((npm_config|corepack_npm|yarn)_registry|yarn_npm_registry_server)$/i,
  // A `cafile` in any npmrc, the machine's or the project's, would make npm ignore the first.
  certificates: ['NODE_EXTRA_CA_CERTS', 'npm_config_cafile'],
  async settings(linesOf, dir) {
    const { NPM_CONFIG_USERCONFIG, npm_config_userconfig } = process.env;
    const lines = await linesOf([NPM_CONFIG_USERCONFIG ?? npm_config_userconfig ?? `${homedir()}/.npmrc`]);
    return {
      env: { NPM_CONFIG_USERCONFIG: `${dir}/npmrc`, ...AS_BEFORE_NPM_12 },
      files: { npmrc: lines.filter((line) => NPMRC_LINE.test(line)) },
    };
  },
};
