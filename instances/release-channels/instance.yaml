format: 1
id: release-channels
category: feature
repos:
  verspec:
    path: repos/verspec
  updater:
    path: repos/updater
environment:
  image: rust:1.85-bookworm
  env:
    CARGO_TARGET_DIR: $WORKSPACE/.lockstep/target
    CARGO_INCREMENTAL: '0'
    CARGO_PROFILE_DEV_DEBUG: 'false'
suites:
  - name: verspec
    dir: verspec
    run: cargo test --offline --no-fail-fast > "$REPORT" 2>&1
    format: cargo
  - name: updater
    dir: updater
    run: cargo test --offline --no-fail-fast > "$REPORT" 2>&1
    format: cargo
limits: { testSeconds: 300 }
metadata:
  origin: written for this project
  needs: [cargo, cc]
