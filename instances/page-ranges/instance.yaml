format: 1
id: page-ranges
kind: generation
repos:
  ranges:
    empty: true
    language: javascript
environment:
  image: node:22-bookworm
suites:
  - name: ranges
    dir: ranges
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
limits: { testSeconds: 120 }
metadata:
  origin: written for this project
  needs: [node]
  difficulty: easy
