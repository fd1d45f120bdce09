import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../instance/errors.ts';
import type { HealthCheck, Service } from '../instance/service.ts';
import { secondsSince } from './deadline.ts';
import type { ServiceState, Services } from './sandbox.ts';

const MAX_RESTARTS = 5;
const KILLED = 137;

/** How one kind of sandbox runs a service. */
export interface ServiceHost {
  /** Gives the reason when the service cannot even be launched. */
  start(service: Service): Promise<string | undefined>;
  stop(service: Service): Promise<void>;
  /** Undefined while it runs. */
  exitCode(service: Service): Promise<number | undefined>;
  probe(service: Service, check: HealthCheck): Promise<boolean>;
  log(service: Service): Promise<string>;
}

/** Starts services in dependency order and waits for their health, by the same rules in every sandbox. */
export class ServiceGroup implements Services {
  private readonly services: readonly Service[];
  private readonly host: ServiceHost;
  private readonly limitSeconds: number;
  private readonly late = new Set<string>();
  private readonly problems = new Map<string, Promise<string | undefined>>();

  constructor(services: readonly Service[], host: ServiceHost, limitSeconds: number) {
    this.services = services;
    this.host = host;
    this.limitSeconds = limitSeconds;
  }

  async start(): Promise<void> {
    // Every launch must end before an error leaves here, or teardown would miss a container still being made.
    const launches = this.services.map(({ name }) => this.started(name));
    await Promise.allSettled(launches);
    await Promise.all(launches);
  }

  async restart(name: string): Promise<ServiceState> {
    const service = this.named(name);
    await this.host.stop(service);
    this.late.delete(name);
    this.problems.set(name, this.launch(service));
    return this.stateOf(service);
  }

  states(): Promise<ServiceState[]> {
    return Promise.all(this.services.map((service) => this.stateOf(service)));
  }

  private named(name: string): Service {
    const service = this.services.find((candidate) => candidate.name === name);
    if (!service) throw new InputError(`there is no service "${name}"`);
    return service;
  }

  /** A failed dependency holds nothing back: one repository's failure must not hide another's tests. */
  private started(name: string): Promise<string | undefined> {
    const service = this.named(name);
    const problem =
      this.problems.get(name) ??
      Promise.all(service.dependsOn.map((other) => this.started(other))).then(() => this.launch(service));
    this.problems.set(name, problem);
    return problem;
  }

  private async launch(service: Service): Promise<string | undefined> {
    for (let restarts = 0; ; restarts++) {
      const problem = (await this.host.start(service)) ?? (await this.awaitReady(service));
      if (!problem || !service.restart || restarts === MAX_RESTARTS) return problem;
      if ((await this.host.exitCode(service)) === undefined) return problem;
      await sleep(100 * 2 ** restarts);
    }
  }

  /** Probes far more often than Compose would, so that suites start the moment they can. */
  private async awaitReady(service: Service): Promise<string | undefined> {
    const health = service.runsToCompletion ? undefined : service.health;
    if (!health && !service.runsToCompletion) return undefined;
    const patience = Math.min(health?.patienceSeconds ?? this.limitSeconds, this.limitSeconds);
    const start = performance.now();
    for (let pause = 20; secondsSince(start) < patience; pause = Math.min(pause * 1.5, 1000)) {
      await sleep(pause);
      const exitCode = await this.host.exitCode(service);
      if (exitCode !== undefined) return exitCode === 0 && !health ? undefined : `exited with status ${exitCode}`;
      if (health && (await this.host.probe(service, health))) return undefined;
    }
    this.late.add(service.name);
    return `${health ? 'was not healthy' : 'had not finished'} after ${patience} s`;
  }

  private async stateOf(service: Service): Promise<ServiceState> {
    let problem = await this.problems.get(service.name);
    const exitCode = await this.host.exitCode(service);
    if (exitCode) problem ??= `exited with status ${exitCode}`;
    const exhausted = this.late.has(service.name) || exitCode === KILLED;
    return {
      name: service.name,
      ok: !problem,
      problem,
      ...(exhausted && { exhausted }),
      log: await this.host.log(service),
    };
  }
}
