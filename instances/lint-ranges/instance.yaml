format: 1
id: lint-ranges
category: feature
repos:
  wordsift:
    path: repos/wordsift
    build: cargo build --offline
  editor-plugin:
    path: repos/editor-plugin
environment:
  dockerfile: Dockerfile
  env:
    CARGO_TARGET_DIR: $WORKSPACE/.lockstep/target
    CARGO_INCREMENTAL: '0'
    CARGO_PROFILE_DEV_DEBUG: 'false'
    LINTER: $WORKSPACE/.lockstep/target/debug/wordsift
suites:
  - name: wordsift
    dir: wordsift
    run: cargo test --offline --no-fail-fast > "$REPORT" 2>&1
    format: cargo
  - name: editor-plugin
    dir: editor-plugin
    run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.test.js
    format: node
limits: { testSeconds: 300 }
metadata:
  origin: written for this project
  needs: [cargo, cc, node]
