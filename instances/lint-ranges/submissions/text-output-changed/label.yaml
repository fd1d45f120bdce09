format: 1
mode: compatibility-regression
blame: [wordsift]
why: The change is complete, but the text output of wordsift now has the column too.
