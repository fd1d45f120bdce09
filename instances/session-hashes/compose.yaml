x-lockstep: { loopback: true }
services:
  redis:
    working_dir: /workspace/accounts
    # Protected mode would refuse the other containers, which are all that can reach it.
    command: [sh, -c, 'exec redis-server --bind "$$LOCKSTEP_HOST_REDIS" --port 6390 --save "" --protected-mode no']
    healthcheck:
      test: [CMD-SHELL, 'redis-cli -h "$$LOCKSTEP_HOST_REDIS" -p 6390 ping']
      interval: 100ms
      timeout: 10s
      retries: 200
