export function productsUrl(host) {
  return `http://${host}:8430/products`;
}

export function metricsUrl(host) {
  return `http://${host}:8430/metrics`;
}

export async function requestsServed(host) {
  const response = await fetch(metricsUrl(host));
  if (!response.ok) throw new Error(`the catalog answered ${response.status}`);
  return Number(/^catalog_requests_total (\d+)$/m.exec(await response.text())[1]);
}
