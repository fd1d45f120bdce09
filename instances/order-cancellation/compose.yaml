x-lockstep: { loopback: true }
services:
  orders:
    working_dir: /workspace/orders
    command: [sh, -c, 'HOST="$$LOCKSTEP_HOST_ORDERS" PORT=8410 exec node src/main.js']
    healthcheck:
      test: [CMD, node, -e, "net.connect(8410, process.env.LOCKSTEP_HOST_ORDERS, () => process.exit(0))"]
      interval: 100ms
      timeout: 10s
      retries: 200
