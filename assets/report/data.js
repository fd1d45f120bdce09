export const data = JSON.parse(document.getElementById('data').textContent);
export const instances = new Map(data.instances.map((instance) => [instance.id, instance]));

/** Details are stored compressed, in chunks, and unpacked when they are opened. */
export async function detailOf({ chunk, slot }) {
  const bytes = Uint8Array.from(atob(document.getElementById(`chunk-${chunk}`).textContent), (c) => c.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return (await new Response(text).json())[slot];
}

export function outcomeOf(trial) {
  return trial.status === 'unresolved' ? (trial.mode ?? 'unclassified') : trial.status;
}

/** Names a row of the leaderboard, for that row or for one of its trials. */
export function seriesOf({ agent, side, setting }) {
  return side || setting === 'single-side' ? `${agent} (single-side)` : agent;
}

export function languageGroupOf(instance) {
  return instance.crossLanguage ? 'cross-language' : 'same-language';
}

/** The address holds all state, so that any view can be linked to. */
export function state() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function linkTo(changes) {
  const next = { ...state(), trial: '', instance: '', ...changes };
  // A bare "#" would scroll to the top.
  return `#${String(new URLSearchParams(Object.entries(next).filter(([, value]) => value))) || 'all'}`;
}

export function filteredTrials() {
  const { agent, outcome, language, category, flag, q = '' } = state();
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  return data.trials.filter((trial) => {
    const instance = instances.get(trial.instance);
    if (agent && seriesOf(trial) !== agent) return false;
    if (outcome && outcomeOf(trial) !== outcome && trial.status !== outcome) return false;
    if (language && languageGroupOf(instance) !== language) return false;
    if (category && instance.category !== category) return false;
    if (flag && !trial.flags.includes(flag)) return false;
    const text =
      words.length > 0 && [trial.key, trial.instance, trial.agent, outcomeOf(trial), trial.summary].join(' ');
    return words.every((word) => text.toLowerCase().includes(word));
  });
}
