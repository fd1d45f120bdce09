import { redis } from './redis.js';

/** Gives `{ user, roles }`, or null when nobody is signed in with this token. */
export async function findSession(token) {
  const stored = await redis('GET', `session:${token}`);
  if (stored === null) return null;
  const { user, roles } = JSON.parse(stored);
  return { user, roles };
}

/** The HTTP status for a request that needs the role. */
export async function authorize(token, role) {
  const session = await findSession(token);
  if (!session) return 401;
  return session.roles.includes(role) ? 200 : 403;
}
