import { InputError } from '../instance/errors.ts';

export interface AllowedHost {
  /** In lower case. `*.example.com` stands for every name under that one. */
  host: string;
  ports: number[];
}

/** Reads `HOST`, which opens ports 80 and 443, or `HOST:PORT`. */
export function parseAllowedHost(rule: string): AllowedHost {
  const [, host, port] = /^((?:\*\.)?[\w-]+(?:\.[\w-]+)*)(?::([1-9]\d{0,4}))?$/.exec(rule.toLowerCase()) ?? [];
  if (!host || Number(port) > 65_535) {
    throw new InputError(`--allow-host ${rule}: write HOST, HOST:PORT or *.DOMAIN, with no scheme and no path.`);
  }
  if (!port && isLoopback(host)) throw new InputError(`--allow-host ${rule}: name the port too, as in ${rule}:8080.`);
  return { host, ports: port ? [Number(port)] : [80, 443] };
}

export function isAllowed(rules: readonly AllowedHost[], host: string, port: number): boolean {
  const name = host.toLowerCase();
  return rules.some(
    (rule) =>
      rule.ports.includes(port) && (rule.host.startsWith('*') ? name.endsWith(rule.host.slice(1)) : name === rule.host),
  );
}

export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '127.0.0.1';
}
