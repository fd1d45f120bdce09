format: 1
id: order-cancellation
category: feature
repos:
  orders:
    path: repos/orders
  helpdesk:
    path: repos/helpdesk
environment:
  image: node:22-bookworm
  compose: compose.yaml
suites:
  - name: orders
    dir: orders
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
  - name: helpdesk
    dir: helpdesk
    run: >-
      ORDERS_URL="http://$LOCKSTEP_HOST_ORDERS:8410"
      node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
limits: { testSeconds: 120 }
metadata:
  origin: written for this project
  needs: [node]
  demo: true
