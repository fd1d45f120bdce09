// @ts-nocheck
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (name === 'style') Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? '' : value);
  }
  for (const child of children.flat(Number.POSITIVE_INFINITY)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

/** The only way that this page makes elements. Children that are strings become text, never markup. */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split('.');
  const element = fill(document.createElement(name || 'div'), attributes, children);
  element.classList.add(...classes);
  return element;
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function card(title, aside, ...body) {
  return h('section.card', {}, h('header', {}, h('h2', {}, title), aside && h('.aside', {}, aside)), body);
}

/** A head cell that is a string becomes a `th`. */
export function table(className, head, body) {
  const cells = head.map((cell) => (typeof cell === 'string' ? h('th', {}, cell) : cell));
  return h('.scroll', {}, h(`table.${className}`, {}, h('thead', {}, h('tr', {}, cells)), body));
}

/** A table body that makes its rows a page at a time, so that a run of any size opens at once. */
export function pagedBody(items, pageSize, rowOf) {
  const body = h('tbody');
  const show = (from) => {
    const rows = items.slice(from, from + pageSize).map(rowOf);
    body.append(...rows);
    const left = items.length - from - pageSize;
    if (left <= 0) return rows[0];
    const onclick = () => {
      more.remove();
      show(from + pageSize)
        .querySelector('a')
        ?.focus();
    };
    const label = `Show ${Math.min(left, pageSize)} more of ${left.toLocaleString('en-US')}`;
    const more = h('tr.more', {}, h('td', { colspan: 1000 }, h('button', { type: 'button', onclick }, label)));
    body.append(more);
    return rows[0];
  };
  show(0);
  return body;
}

export function select(label, options, chosen, choose) {
  const onchange = (event) => choose(event.target.value);
  const optionOf = ([value, text]) => h('option', { value, selected: value === chosen }, text);
  return h('select', { 'aria-label': label, onchange }, options.map(optionOf));
}

/** Folded content, made when it is first shown. */
export function fold(summary, open, content) {
  let made = open;
  const ontoggle = () => {
    if (!made) fill(details, {}, [content()]);
    made = true;
  };
  const details = h('details', { open, ontoggle }, h('summary', {}, summary), open && content());
  return details;
}
