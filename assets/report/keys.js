import { linkTo, state } from './data.js';

export function toggleTheme() {
  const root = document.documentElement;
  const now = root.dataset.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
  root.dataset.theme = now === 'dark' ? 'light' : 'dark';
}

/** Left and right go along a table's row, up and down to the nearest link in the next one. */
function neighbour(link, key) {
  const row = link.closest('tr');
  if (key === 'ArrowLeft' || key === 'ArrowRight') {
    const links = [...row.querySelectorAll('a')];
    return links[links.indexOf(link) + (key === 'ArrowLeft' ? -1 : 1)];
  }
  const next = key === 'ArrowUp' ? row.previousElementSibling : row.nextElementSibling;
  const distance = (other) => Math.abs(other.getBoundingClientRect().left - link.getBoundingClientRect().left);
  return [...(next?.querySelectorAll('a, button') ?? [])].sort((a, b) => distance(a) - distance(b))[0];
}

function step(direction) {
  const { trial, instance } = state();
  if (trial || instance) return document.querySelector(`a[rel=${direction}]`)?.click();
  const links = [...document.querySelectorAll('.trials th a')];
  return links[Math.max(0, links.indexOf(document.activeElement) + (direction === 'next' ? 1 : -1))]?.focus();
}

const SHORTCUTS = new Map([
  ['/', () => document.querySelector('input')?.focus()],
  ['j', () => step('next')],
  ['k', () => step('prev')],
  ['t', toggleTheme],
  ['Escape', () => (state().trial || state().instance) && location.assign(linkTo({}))],
]);

export function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches('input, select')) {
    if (key === 'Escape') target.blur();
  } else if (key.startsWith('Arrow') && target.matches('tbody a')) {
    event.preventDefault();
    neighbour(target, key)?.focus();
  } else if (SHORTCUTS.has(key)) {
    event.preventDefault();
    SHORTCUTS.get(key)();
  }
}
