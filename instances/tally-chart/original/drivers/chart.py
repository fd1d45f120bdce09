import sys

from tally import bar, count, share

width = int(sys.argv[1])
pairs = count(sys.stdin.read())
total = sum(n for _, n in pairs)
print(f"{total} words, {len(pairs)} different")
longest = max((len(word) for word, _ in pairs), default=0)
for word, n in pairs:
    print(f"{word:<{longest}} {bar(n, pairs[0][1], width)} {share(n, total):>3}%")
