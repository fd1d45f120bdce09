format: 1
id: lost-updates
category: bug-fix
repos:
  microweb:
    path: repos/microweb
  inventory:
    path: repos/inventory
  scanner:
    path: repos/scanner
environment:
  dockerfile: Dockerfile
  compose: compose.yaml
  env:
    PYTHONPATH: $WORKSPACE/microweb:$WORKSPACE/inventory
    PYTHONDONTWRITEBYTECODE: '1'
suites:
  - name: microweb
    dir: microweb
    run: python3 tests/run.py "$REPORT"
    format: junit
  - name: inventory
    dir: inventory
    run: python3 tests/run.py "$REPORT"
    format: junit
  - name: scanner
    dir: scanner
    run: >-
      INVENTORY_URL="http://$LOCKSTEP_HOST_INVENTORY:8420"
      node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
limits: { testSeconds: 120 }
metadata:
  origin: written for this project
  needs: [node, python3]
