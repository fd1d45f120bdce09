function accepted(reply, path) {
  if (reply.status !== 200) throw new Error(`${path} answered ${reply.status}: ${reply.body.error}`);
  return reply;
}

/** Replaces an item's count with what `change` makes of it, and gives the new count. */
export async function update(send, sku, change) {
  const path = `/stock/${encodeURIComponent(sku)}`;
  const current = accepted(await send('GET', path), path);
  const body = { count: await change(current.body.count) };
  return accepted(await send('PUT', path, { body }), path).body.count;
}
