import { codeOf, InfrastructureError, messageOf } from '../../instance/errors.ts';

const SDK_VERSION = '1.28';
const PACKAGES = ['client', 'worker', 'activity', 'workflow'].map((name) => `@temporalio/${name}@${SDK_VERSION}`);

export interface ClusterSettings {
  /** `HOST:PORT` of the Temporal server. */
  temporal: string;
  queue: string;
}

/** The SDK is large, and only clusters need it, so it is an optional install. */
export async function withSdk<T>(loading: Promise<T>): Promise<T> {
  try {
    return await loading;
  } catch (error) {
    if (!codeOf(error)?.endsWith('MODULE_NOT_FOUND')) throw error;
    const install = `npm install ${PACKAGES.join(' ')}`;
    throw new InfrastructureError(`running on Temporal needs its SDK. Install it beside Lockstep:\n  ${install}`);
  }
}

export function namespace(): string {
  return process.env.TEMPORAL_NAMESPACE || 'default';
}

/** Opens a client's or a worker's connection. An API key turns TLS on. */
export async function connectTo<T>(
  address: string,
  connect: (options: { address: string; apiKey?: string; tls: boolean }) => Promise<T>,
): Promise<T> {
  const apiKey = process.env.TEMPORAL_API_KEY || undefined;
  try {
    return await connect({ address, apiKey, tls: apiKey !== undefined });
  } catch (error) {
    throw new InfrastructureError(`no Temporal server answers at ${address} (${messageOf(error)})`);
  }
}
