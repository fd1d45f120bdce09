format: 1
mode: cross-repo-inconsistency
blame: [wordsift]
why: wordsift prints the field len, and editor-plugin reads length.
