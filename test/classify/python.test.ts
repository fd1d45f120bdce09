import { describe, expect, test } from 'vitest';
import { lacks } from '../support/machine.ts';
import { BROKEN, CROSS, INCOMPLETE, summaryOf, system } from './system.ts';

const RATES = 'rates/src/rates/tax.py';
const BILL = 'billing/billing/invoice.py';

const TAXES = {
  base: {
    'rates/src/rates/__init__.py': '',
    [RATES]: 'PERCENT = {"de": 19}\n',
    'billing/billing/__init__.py': '',
    [BILL]: 'def title():\n    return "Invoice"\n',
  },
  solution: {
    [RATES]: `from dataclasses import dataclass
PERCENT = {"de": 19}

@dataclass
class Levy:
    cents: int
    details: dict

def levy(amount, region, *, rounding="down"):
    if rounding not in ("down", "up"):
        raise ValueError("unknown rounding")
    cents = amount * PERCENT[region.lower()] // 100
    return Levy(cents + (rounding == "up"), {"tax_rate": PERCENT[region.lower()]})
`,
    [BILL]: `from rates import tax

def title():
    return "Invoice"

def total(net, country):
    result = tax.levy(net, country, rounding="up")
    line = {"gross": net + result.cents}
    return "%s %d at %d" % (title(), line["gross"], result.details["tax_rate"])
`,
  },
  tests: {
    'billing/tests/run.py': `import traceback
print("1..1")
try:
    from billing.invoice import total
    assert total(1000, "DE") == "Invoice 1191 at 19"
    print("ok 1 - total")
except BaseException:
    print("not ok 1 - total\\n  ---\\n  stack: |-")
    print("".join("    " + line + "\\n" for line in traceback.format_exc().splitlines()) + "  ...")
`,
  },
  manifest: {
    suites: [
      {
        name: 'billing',
        dir: 'billing',
        run: 'PYTHONPATH=.:../rates/src python3 -S tests/run.py >"$REPORT"',
        format: 'tap',
      },
    ],
  },
};

describe.skipIf(lacks('python3'))('with Python', () => {
  const taxes = system(TAXES);

  test.each([
    [
      'an import that the sibling lacks',
      CROSS,
      'billing',
      { [BILL]: ['from rates import tax', 'from rates.tax import charge', 'tax.levy', 'charge'] },
      'rates offers levy',
    ],
    ['an unknown keyword', CROSS, 'billing', { [BILL]: ['rounding=', 'mode='] }, 'with mode='],
    ['a keyword given by position', CROSS, 'billing', { [BILL]: ['rounding=', ''] }, 'with 3 arguments'],
    ['another attribute', CROSS, 'rates', { [RATES]: ['    cents: int', '    amount: int'] }, 'cents'],
    ['another key', CROSS, 'billing', { [BILL]: ['"tax_rate"', '"percent"'] }, 'rates writes tax_rate'],
    ['a value that the sibling refuses', CROSS, 'billing', { [BILL]: ['"up"', '"ceiling"'] }, 'ceiling'],
    [
      'an object taken for a dictionary',
      CROSS,
      'billing',
      { [BILL]: ['result.cents', 'result["cents"]'] },
      'not subscriptable',
    ],
    ['a misspelt key of its own', INCOMPLETE, 'billing', { [BILL]: ['line["gross"]', 'line["gros"]'] }, 'gros'],
    [
      'a misspelt method inside the provider',
      INCOMPLETE,
      'rates',
      { [RATES]: ['region.lower()] //', 'region.lowr()] //'] },
      'lowr',
    ],
    [
      'a misspelt method of a dictionary from the sibling',
      INCOMPLETE,
      'billing',
      { [BILL]: ['details["tax_rate"]', 'details.gett("tax_rate")'] },
      'gett',
    ],
    ['the wrong one of two values', INCOMPLETE, 'billing', { [BILL]: ['"up"', '"down"'] }, 'joining test'],
    ['wrong indentation', BROKEN, 'billing', { [BILL]: ['    line =', '      line ='] }, 'IndentationError'],
    [
      'a package that is not there',
      BROKEN,
      'rates',
      { [RATES]: ['from dataclasses', 'from dataklasses'] },
      'rates does not load',
    ],
  ])('%s is %s', async (_, mode, blame, edits, says) => {
    expect(summaryOf(await taxes.submit(edits))).toEqual({ mode, blame, says: expect.stringContaining(says) });
  });
});
