format: 1
id: secret-files
category: deployment
repos:
  mailer:
    path: repos/mailer
    build: go build -o "$MAILER_BIN" .
  deployer:
    path: repos/deployer
environment:
  dockerfile: Dockerfile
  env:
    MAILER_BIN: $WORKSPACE/.lockstep/bin/mailer
    GOCACHE: $WORKSPACE/.lockstep/go-build
    # No inlining and no debug data: quicker to compile and link.
    GOFLAGS: -gcflags=all=-l -ldflags=-w -buildvcs=false
    GOPROXY: 'off'
    GOTOOLCHAIN: local
    CGO_ENABLED: '0'
    PYTHONPATH: $WORKSPACE/deployer
    PYTHONDONTWRITEBYTECODE: '1'
  # Compiles the standard library once.
  setup: cd mailer && GOGC=400 go test -vet=off -run '^$' ./...
suites:
  - name: mailer
    dir: mailer
    run: go test -json -vet=off -count=1 ./... > "$REPORT" 2>&1
    format: go
  - name: deployer
    dir: deployer
    run: python3 tests/run.py "$REPORT"
    format: junit
limits: { testSeconds: 300 }
metadata:
  origin: written for this project
  needs: [go, python3]
