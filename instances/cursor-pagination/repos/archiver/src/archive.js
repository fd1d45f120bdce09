/** @param {import('recordstore').Table} table */
function* scan(table, pageSize, start = 0) {
  for (let offset = start; ; offset += pageSize) {
    const rows = table.list({ offset, limit: pageSize });
    yield* rows;
    if (rows.length < pageSize) return;
  }
}

export function isDue(ticket, before) {
  return ticket.status === 'closed' && ticket.closedOn < before;
}

/** Hands each ticket that is due to `write` and removes it. Gives the number moved. */
export function archive(table, write, { before, pageSize, offset }) {
  let moved = 0;
  for (const ticket of scan(table, pageSize, offset)) {
    if (!isDue(ticket, before)) continue;
    write(ticket);
    table.remove(ticket.id);
    moved += 1;
  }
  return moved;
}

export function countByStatus(table, pageSize = 100) {
  const counts = {};
  for (const { status } of scan(table, pageSize)) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}
