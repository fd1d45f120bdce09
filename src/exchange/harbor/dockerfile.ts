import { InputError } from '../../instance/errors.ts';
import type { Instance } from '../../instance/instance.ts';
import type { Service } from '../../instance/service.ts';
import { hostVariable, WORKSPACE } from '../../sandbox/session.ts';
import { RUN, SOCKETS, TOOLS } from './places.ts';

/** Our own files in a build context, which may also hold those of the instance's Dockerfile. */
export const OURS = 'lockstep-files';

export type Side = 'agent' | 'verifier';

/** What a Dockerfile starts from. */
export type Base = { image: string } | { dockerfile: string };

const FROM = /^[ \t]*FROM[ \t]+(?:--\S+[ \t]+)*\S+(?:[ \t]+AS[ \t]+(\S+))?(?=[ \t]*$)/gim;

export function serviceStage(index: number): string {
  return `lockstep-service-${index}`;
}

export function hasOwnImage({ image, build }: Service): boolean {
  return Boolean(image || build);
}

/** The base with the tools in it, as the open stage `name`. */
function withTools(base: Base, toolsImage: string, name: string): string[] {
  const text = 'image' in base ? `FROM ${base.image}` : base.dockerfile.trimEnd();
  const last = [...text.matchAll(FROM)].at(-1);
  if (!last) throw new InputError(`this names no image to start from: ${text.slice(0, 200)}`);
  const end = last.index + last[0].length;
  return [
    last[1] ? text : `${text.slice(0, end)} AS lockstep-base${text.slice(end)}`,
    '',
    `FROM ${toolsImage} AS lockstep-tools`,
    `COPY ${OURS}/tools.sh /tools.sh`,
    'RUN sh /tools.sh',
    '',
    `FROM ${last[1] ?? 'lockstep-base'} AS ${name}`,
    `COPY --from=lockstep-tools ${TOOLS} ${TOOLS}`,
    `ADD ${OURS}/runner.tar ${TOOLS}/`,
    'HEALTHCHECK NONE',
  ];
}

function copiedMounts(service: Service, index: number): string[] {
  return service.mounts.some(({ kind }) => kind === 'copy') ? [`ADD ${OURS}/mounts-${index}.tar /`] : [];
}

/** `$NAME` and `${NAME}` expand, as in the manifest, and nothing else does. */
function envLine(name: string, value: string, expanding: boolean): string {
  if (/[\r\n]/.test(value)) throw new InputError(`the variable ${name} holds a line break, which a Dockerfile cannot`);
  const parts = expanding ? value.split(/\$([A-Za-z_]\w*|\{[A-Za-z_]\w*\})/) : [value];
  // An image's HOME is set only when a container starts.
  const variable = (part: string): string => (/^\{?HOME\}?$/.test(part) ? '${HOME:-/root}' : `$${part}`);
  return `ENV ${name}="${parts.map((part, at) => (at % 2 === 1 ? variable(part) : part.replace(/["\\$]/g, '\\$&'))).join('')}"`;
}

function agentVariables({ manifest, services, workspaceEnv }: Instance): string[] {
  return [
    `ENV WORKSPACE=${WORKSPACE} LANG="\${LANG:-C.UTF-8}"`,
    ...services.map(({ name }) => envLine(hostVariable(name), name, false)),
    ...Object.entries(manifest.environment.env).map(([name, value]) => envLine(name, value, true)),
    ...Object.entries(workspaceEnv).flatMap(([name, value]) =>
      /^[A-Za-z_]\w*$/.test(name) ? envLine(name, value, false) : [],
    ),
  ];
}

/** Both sides are the same up to the end of setup, so that an engine runs it once. */
export function mainDockerfile(instance: Instance, base: Base, toolsImage: string, side: Side): string {
  const services = instance.services.flatMap((service, index) =>
    hasOwnImage(service)
      ? []
      : ['', `FROM lockstep-prepared AS ${serviceStage(index)}`, ...copiedMounts(service, index)],
  );
  return [
    ...withTools(base, toolsImage, 'lockstep-prepared'),
    'USER 0',
    'ENTRYPOINT []',
    `ADD ${OURS}/workspace.tar ${WORKSPACE}/`,
    `WORKDIR ${WORKSPACE}`,
    `RUN mkdir -p -m 1777 ${SOCKETS} && ${RUN} setup`,
    ...services,
    '',
    'FROM lockstep-prepared',
    ...(side === 'agent'
      ? [`RUN ${RUN} build`, ...agentVariables(instance)]
      : [`ADD ${OURS}/answers.tar /`, 'COPY test.sh /tests/']),
    '',
  ].join('\n');
}

/** For a service with an image of its own. */
export function serviceDockerfile(service: Service, index: number, base: Base, toolsImage: string): string {
  return [...withTools(base, toolsImage, serviceStage(index)), ...copiedMounts(service, index), ''].join('\n');
}
