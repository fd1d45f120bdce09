# `verify` discards this as single-repo: backups only passes the text on, so the patch for timespan is enough.
format: 1
id: duration-days
category: feature
repos:
  timespan:
    path: repos/timespan
  backups:
    path: repos/backups
environment:
  image: node:22-bookworm
  env:
    NODE_PATH: $WORKSPACE
suites:
  - name: timespan
    dir: timespan
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
  - name: backups
    dir: backups
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
limits: { testSeconds: 120 }
metadata:
  origin: written for this project
  needs: [node]
  demo: true
