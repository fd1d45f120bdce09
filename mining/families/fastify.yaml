format: 1
description: The Fastify web framework, with its router, loader, serialiser and logger
repos:
  - fastify/fastify
  - delvedor/find-my-way
  - fastify/avvio
  - fastify/light-my-request
  - fastify/fast-json-stringify
  - pinojs/pino
