format: 1
mode: cross-repo-inconsistency
blame: [archiver]
why: archiver calls table.listPage, and recordstore offers list.
