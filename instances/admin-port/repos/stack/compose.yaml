x-lockstep: { loopback: true }
services:
  catalog:
    working_dir: /workspace/catalog
    command: [sh, -c, 'HOST="$$LOCKSTEP_HOST_CATALOG" exec node src/main.js']
    environment:
      PORT: "8430"
    healthcheck:
      test: [CMD, node, -e, "net.connect(8430, process.env.LOCKSTEP_HOST_CATALOG, () => process.exit(0))"]
      interval: 100ms
      timeout: 10s
      retries: 200
