format: 1
mode: cross-repo-inconsistency
blame: [archiver]
why: archiver reads page.items, and recordstore returns rows.
