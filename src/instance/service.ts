export interface HealthCheck {
  argv: string[];
  timeoutSeconds: number;
  /** How long the service has to become healthy. */
  patienceSeconds: number;
}

export type ServiceMount =
  | { kind: 'volume'; name: string | undefined; target: string; readOnly: boolean }
  | { kind: 'tmpfs'; target: string }
  /** Files of the instance, copied in, so that the engine need not share our file system. */
  | { kind: 'copy'; source: string; target: string }
  | { kind: 'host'; source: string; target: string; readOnly: boolean };

/** A service of compose.yaml, with its variables filled in and its short forms spelled out. */
export interface Service {
  name: string;
  aliases: string[];
  image?: string;
  build?: { context: string; dockerfile: string; args: Record<string, string> };
  entrypoint?: string[];
  command?: string[];
  env: Record<string, string>;
  workingDir?: string;
  user?: string;
  /** Null turns the image's own check off. */
  health?: HealthCheck | null;
  dependsOn: string[];
  /** Another service waits for this one to exit. */
  runsToCompletion: boolean;
  restart: boolean;
  ports: string[];
  mounts: ServiceMount[];
  memoryBytes?: number;
  shmBytes?: number;
  privileged: boolean;
  capabilities: string[];
  hostNetwork: boolean;
}
