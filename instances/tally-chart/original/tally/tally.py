"""Counts words, and draws the counts as a chart."""


def count(text):
    """Gives (word, count) pairs, the most frequent first, and equals in the order of their code points.

    Words are parted by white space, and lose the characters .,;:!? from both ends. Case is kept. What is left empty
    is no word.
    """
    counts = {}
    for word in filter(None, (part.strip(".,;:!?") for part in text.split())):
        counts[word] = counts.get(word, 0) + 1
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def share(part, whole):
    """Gives 100 * part / whole as Python's round() makes it a whole number."""
    return round(100 * part / whole)


def bar(part, most, width):
    """Gives width * part // most times "#", filled up to the width with "."."""
    return ("#" * (width * part // most)).ljust(width, ".")
