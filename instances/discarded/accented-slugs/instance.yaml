# Subsets of the reference call this joint. But only blog has hidden tests, and workaround/blog.patch passes them
# without touching textkit, so `verify --challenge` discards it.
format: 1
id: accented-slugs
category: bug-fix
repos:
  textkit:
    path: repos/textkit
  blog:
    path: repos/blog
environment:
  image: node:22-bookworm
  env:
    NODE_PATH: $WORKSPACE
suites:
  - name: textkit
    dir: textkit
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
  - name: blog
    dir: blog
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
limits: { testSeconds: 120 }
metadata:
  origin: written for this project
  needs: [node]
