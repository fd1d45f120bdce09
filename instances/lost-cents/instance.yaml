format: 1
id: lost-cents
category: bug-fix
repos:
  moneylib:
    path: repos/moneylib
  billing:
    path: repos/billing
environment:
  image: python:3.12-bookworm
  env:
    PYTHONPATH: $WORKSPACE/moneylib:$WORKSPACE/billing
    PYTHONDONTWRITEBYTECODE: '1'
suites:
  - name: moneylib
    dir: moneylib
    run: python3 tests/run.py "$REPORT"
    format: junit
  - name: billing
    dir: billing
    run: python3 tests/run.py "$REPORT"
    format: junit
limits: { testSeconds: 120 }
metadata:
  origin: written for this project
  needs: [python3]
  demo: true
