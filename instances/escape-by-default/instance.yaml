format: 1
id: escape-by-default
category: api-evolution
repos:
  stencil:
    path: repos/stencil
  notices:
    path: repos/notices
environment:
  image: maven:3.9-eclipse-temurin-17
suites:
  - name: stencil
    dir: stencil
    run: sh test/run.sh > "$REPORT"
    format: tap
  - name: notices
    dir: notices
    run: sh test/run.sh > "$REPORT"
    format: tap
limits: { testSeconds: 300 }
metadata:
  origin: written for this project
  needs: [java, javac]
