import { homedir } from 'node:os';
import type { HostTools } from '../shared/host.ts';

const PIP_LINE = /^\s*(index[-_]url|extra[-_]index[-_]url|trusted[-_]host)\s*[=:]\s*(\S.*)$/;

export const host: HostTools = {
  programs: ['python3', 'python', 'uv'],
  versions: { python3: '--version' },
  homes: ['PYENV_ROOT'],
  etc: /^python/,
  registries:
    /^(pip_(index_url|extra_index_url|trusted_host|default_timeout)|uv_(index|index_url|default_index|extra_index_url|python_install_mirror))$/i,
  certificates: ['REQUESTS_CA_BUNDLE', 'PIP_CERT'],
  async settings(linesOf) {
    const home = homedir();
    const files = [
      '/etc/pip.conf',
      `${home}/.pip/pip.conf`,
      `${home}/.config/pip/pip.conf`,
      process.env.PIP_CONFIG_FILE,
    ];
    const variables = (await linesOf(files)).flatMap((line) => {
      const [, name, value] = PIP_LINE.exec(line) ?? [];
      return name && value ? [[`PIP_${name.toUpperCase().replaceAll('-', '_')}`, value.trim()]] : [];
    });
    return { env: Object.fromEntries(variables) };
  },
};
