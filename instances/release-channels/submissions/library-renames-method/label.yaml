format: 1
mode: cross-repo-inconsistency
blame: [verspec]
why: verspec renamed is_prerelease to has_tag. Its own tests pass, and updater still calls the old name.
