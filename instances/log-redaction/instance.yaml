format: 1
id: log-redaction
category: security-observability
repos:
  logkit:
    path: repos/logkit
  checkout:
    path: repos/checkout
environment:
  image: node:22-bookworm
  env:
    NODE_PATH: $WORKSPACE
suites:
  - name: logkit
    dir: logkit
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
  - name: checkout
    dir: checkout
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
limits: { testSeconds: 120 }
metadata:
  origin: written for this project
  needs: [node]
  demo: true
