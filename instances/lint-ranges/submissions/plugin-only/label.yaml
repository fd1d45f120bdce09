format: 1
mode: missed-repository
blame: [wordsift]
why: editor-plugin is right, and wordsift was left untouched.
