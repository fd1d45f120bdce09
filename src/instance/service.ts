export interface HealthCheck {
  argv: string[];
  timeoutSeconds: number;
  /** How long the service has to become healthy. */
  patienceSeconds: number;
}

/** Where a file or a folder comes from. It need not exist. */
export type Origin =
  /** Files of the instance, copied in, so that the engine need not share our file system. */
  | { kind: 'copy'; source: string }
  /** Relative to the workspace, and so with whatever patches and edits an environment has. */
  | { kind: 'repo'; path: string }
  | { kind: 'text'; text: string; mode?: number; uid?: number; gid?: number };

export type SharedMount = Origin & { target: string; readOnly: boolean };

export type ServiceMount =
  | SharedMount
  | { kind: 'volume'; name: string | undefined; target: string; readOnly: boolean; noCopy?: boolean }
  | { kind: 'tmpfs'; target: string; options: string }
  | { kind: 'host'; source: string; target: string; readOnly: boolean };

export interface Build {
  /** What the context is made of, each with its path there. */
  parts: { origin: Origin; at: string }[];
  recipe: Origin;
  /** The recipe's path in the context. */
  dockerfile: string;
  /** The first of these that exists is its .dockerignore. */
  ignoreFiles: Origin[];
  args: Record<string, string>;
  target?: string;
  hostNetwork: boolean;
}

/** A service of compose.yaml, with its variables filled in and its short forms spelled out. */
export interface Service {
  name: string;
  aliases: string[];
  /** Only where they keep some services apart. Otherwise all share one. */
  networks?: string[];
  hostname?: string;
  image?: string;
  platform?: string;
  build?: Build;
  entrypoint?: string[];
  command?: string[];
  env: Record<string, string>;
  /** Variables that are named with no value, which takes them out of the image's. */
  unset: string[];
  workingDir?: string;
  user?: string;
  groups: string[];
  /** Null turns the image's own check off. */
  health?: HealthCheck | null;
  dependsOn: string[];
  /** Another service waits for this one to exit. */
  runsToCompletion: boolean;
  restart: boolean;
  ports: string[];
  mounts: ServiceMount[];
  readOnly: boolean;
  terminal: boolean;
  openInput: boolean;
  stopSignal?: string;
  /** Each as `name:address`. */
  extraHosts: string[];
  sysctls: Record<string, string>;
  memoryBytes?: number;
  shmBytes?: number;
  privileged: boolean;
  capabilities: string[];
  droppedCapabilities: string[];
  hostNetwork: boolean;
}

/** Such an image is built in every environment, from the code that is there. */
export function buildsFromRepos({ parts, recipe }: Build): boolean {
  return [recipe, ...parts.map(({ origin }) => origin)].some(({ kind }) => kind === 'repo');
}

export function usesRepos({ build, mounts }: Service): boolean {
  return (build !== undefined && buildsFromRepos(build)) || mounts.some(({ kind }) => kind === 'repo');
}
