format: 1
mode: cross-repo-inconsistency
blame: [updater]
why: updater calls Version::is_stable, and verspec offers is_prerelease. It does not compile, but on a sibling's interface.
