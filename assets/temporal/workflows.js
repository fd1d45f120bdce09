import { proxyActivities } from '@temporalio/workflow';

const { perform } = proxyActivities({
  // Every phase of a job has its own deadline; this only has to be longer.
  startToCloseTimeout: '30 days',
  heartbeatTimeout: '30 seconds',
  // An agent's failure is a result, not an error, so only the loss of a worker or its engine is tried again.
  retry: { maximumAttempts: 4 },
});

/** One job. `ticket` names it in the shared store, and so does the result: Temporal itself carries no content. */
export function job(ticket) {
  return perform(ticket);
}
