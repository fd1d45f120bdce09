format: 1
id: session-hashes
category: migration
repos:
  accounts:
    path: repos/accounts
  edge:
    path: repos/edge
environment:
  dockerfile: Dockerfile
  compose: compose.yaml
  env:
    PYTHONPATH: $WORKSPACE/accounts
    PYTHONDONTWRITEBYTECODE: '1'
    REDIS_PORT: '6390'
suites:
  - name: accounts
    dir: accounts
    run: REDIS_HOST="$LOCKSTEP_HOST_REDIS" python3 tests/run.py "$REPORT"
    format: junit
  - name: edge
    dir: edge
    run: >-
      REDIS_HOST="$LOCKSTEP_HOST_REDIS"
      node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
limits: { testSeconds: 120 }
metadata:
  origin: written for this project
  needs: [node, python3, redis-server, redis-cli]
