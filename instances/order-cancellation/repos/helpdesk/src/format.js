export function formatOrder(order) {
  return `#${order.id} ${order.quantity} x ${order.item}: ${order.status}`;
}
