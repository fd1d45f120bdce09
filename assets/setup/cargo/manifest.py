"""Reads and writes TOML. The images of past years have no Python with tomllib."""
import json
import re

SPACE = re.compile(r'(?:\s|#[^\n]*)*')
STRING = re.compile(r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*\'''', re.S)
BARE_KEY = re.compile(r'[\w-]+')
SCALAR = re.compile(r'[\w:.+-]+(?: \d\d:[\w:.+-]+)?')
ESCAPE = re.compile(r'\\(?:\s+|u(\w{4})|U(\w{8})|(.))', re.S)
ESCAPED = dict(zip('btnfre', '\b\t\n\f\r\x1b'))


class Scalar(str):
    """A number, boolean or date, kept as it was written."""


def unescape(found):
    code, letter = found.group(1) or found.group(2), found.group(3) or ''
    return chr(int(code, 16)) if code else ESCAPED.get(letter, letter)


class Parser:
    def __init__(self, text):
        self.text, self.at = text.lstrip('\ufeff'), 0

    def match(self, pattern):
        self.at = SPACE.match(self.text, self.at).end()
        found = re.compile(pattern).match(self.text, self.at)
        if found:
            self.at = found.end()
            return found.group()
        return None

    def expect(self, pattern):
        found = self.match(pattern)
        if found is None:
            raise ValueError('bad TOML on line %d' % (self.text.count('\n', 0, self.at) + 1))
        return found

    def string(self):
        written = self.match(STRING)
        if written is None:
            return None
        text = re.sub(r'\A\r?\n', '', written[3:-3]) if written[:3] in ('"""', "'''") else written[1:-1]
        return ESCAPE.sub(unescape, text) if written[0] == '"' else text

    def place(self, table):
        """Reads a dotted key. Gives the table that it ends in, and its last part."""
        while True:
            key = self.string()
            key = self.expect(BARE_KEY) if key is None else key
            if not self.match(r'\.'):
                return table, key
            table = table.setdefault(key, {})
            table = table[-1] if isinstance(table, list) else table

    def pair(self, table):
        table, key = self.place(table)
        self.expect('=')
        if key in table:
            raise ValueError('%s is set twice' % key)
        table[key] = self.value()

    def value(self):
        if self.match(r'\['):
            items = []
            while not self.match(r'\]'):
                items.append(self.value())
                self.expect(r',|(?=\])')
            return items
        if self.match('{'):
            table = {}
            while not self.match('}'):
                self.pair(table)
                self.expect(',|(?=})')
            return table
        text = self.string()
        return Scalar(self.expect(SCALAR)) if text is None else text

    def document(self):
        root = current = {}
        while self.match(r'\Z') is None:
            opening = self.match(r'\[\[?')
            if opening:
                table, key = self.place(root)
                self.expect(r'\]' * len(opening))
                current = {} if opening == '[[' else table.setdefault(key, {})
                if opening == '[[':
                    table.setdefault(key, []).append(current)
            else:
                self.pair(current)
        return root


def loads(text):
    try:
        return Parser(text).document()
    except (AttributeError, TypeError):
        raise ValueError('a key is used both for a value and for a table')


def inline(value):
    if isinstance(value, dict):
        return '{ %s }' % ', '.join('%s = %s' % (inline(key), inline(value[key])) for key in sorted(value))
    if isinstance(value, list):
        return '[%s]' % ', '.join(map(inline, value))
    return value if isinstance(value, Scalar) else json.dumps(value, ensure_ascii=False)


def dumps(table):
    # Cargo wants cargo-features before all else.
    keys = sorted(table, key=lambda key: (key != 'cargo-features', key))
    return ''.join('%s = %s\n' % (inline(key), inline(table[key])) for key in keys)
