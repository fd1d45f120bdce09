format: 1
id: cursor-pagination
category: api-evolution
repos:
  recordstore:
    path: repos/recordstore
  archiver:
    path: repos/archiver
environment:
  image: node:22-bookworm
  setup: mkdir -p node_modules && ln -sfn ../recordstore node_modules/recordstore
suites:
  - name: recordstore
    dir: recordstore
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
  - name: archiver
    dir: archiver
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
limits: { testSeconds: 120 }
metadata:
  origin: written for this project
  needs: [node]
  demo: true
