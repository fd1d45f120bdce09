format: 1
mode: incomplete-implementation
blame: [editor-plugin, wordsift]
why: wordsift counts bytes, and editor-plugin takes characters for code units. Each fails a test of its own.
