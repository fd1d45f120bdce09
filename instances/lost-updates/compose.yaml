x-lockstep: { loopback: true }
services:
  inventory:
    working_dir: /workspace/inventory
    command: [sh, -c, 'exec python3 -m inventory "$$LOCKSTEP_HOST_INVENTORY" 8420']
    healthcheck:
      test: [CMD, node, -e, "net.connect(8420, process.env.LOCKSTEP_HOST_INVENTORY, () => process.exit(0))"]
      interval: 200ms
      timeout: 10s
      retries: 100
