format: 1
mode: cross-repo-inconsistency
blame: [editor-plugin]
why: editor-plugin passes --format=json, and wordsift offers --json.
