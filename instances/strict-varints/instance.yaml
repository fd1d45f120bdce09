format: 1
id: strict-varints
category: test-conformance
repos:
  varint:
    path: repos/varint
    build: cargo build --offline
  conformance:
    path: repos/conformance
environment:
  dockerfile: Dockerfile
  env:
    CARGO_TARGET_DIR: $WORKSPACE/.lockstep/target
    CARGO_INCREMENTAL: '0'
    CARGO_PROFILE_DEV_DEBUG: 'false'
    TESTEE: $WORKSPACE/.lockstep/target/debug/testee
suites:
  - name: varint
    dir: varint
    run: cargo test --offline --no-fail-fast > "$REPORT" 2>&1
    format: cargo
  - name: conformance
    dir: conformance
    run: sh test/run.sh > "$REPORT"
    format: tap
limits: { testSeconds: 300 }
metadata:
  origin: written for this project
  needs: [cargo, cc, java, javac]
