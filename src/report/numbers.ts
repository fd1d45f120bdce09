import type { Interval } from './statistics.ts';

/** Stands for a figure that does not exist or is not known. */
export const NO_VALUE = '-';

export function percent(share: number | null | undefined): string {
  return typeof share === 'number' ? (share * 100).toFixed(2).replace(/^-(?=0\.00$)/, '') : NO_VALUE;
}

export function signedPercent(share: number | null): string {
  return `${share !== null && share >= 0.00005 ? '+' : ''}${percent(share)}`;
}

export function range(interval: Interval | null, write: (share: number) => string = percent): string {
  return interval ? `[${write(interval.low)}, ${write(interval.high)}]` : NO_VALUE;
}

export const whole: (value: number) => string = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 }).format;

/** A small cost keeps two significant digits, so that it never reads as free. */
export function dollars(value: number): string {
  const digits = value > 0 && value < 0.1 ? Math.min(8, 1 - Math.floor(Math.log10(value))) : 2;
  return `$${value.toFixed(digits)}`;
}
