const { parseDuration } = require('timespan');

const DEFAULT_RETENTION = '720h';

/** The snapshots that may be deleted. Times are in seconds. */
function expired(snapshots, now, retention = DEFAULT_RETENTION) {
  const oldest = now - parseDuration(retention);
  return snapshots.filter((snapshot) => snapshot.takenAt < oldest).map((snapshot) => snapshot.name);
}

module.exports = { expired };
