format: 1
mode: cross-repo-inconsistency
blame: [archiver]
why: archiver reads page.next where recordstore returns nextCursor, so it stops after one page without an error.
