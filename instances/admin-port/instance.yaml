format: 1
id: admin-port
category: deployment
repos:
  catalog:
    path: repos/catalog
  stack:
    path: repos/stack
environment:
  image: node:22-bookworm
  compose: repos/stack/compose.yaml
suites:
  - name: catalog
    dir: catalog
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
  - name: stack
    dir: stack
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
limits: { testSeconds: 120 }
metadata:
  origin: written for this project
  needs: [node]
