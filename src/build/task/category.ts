import type { Category } from '../../instance/manifest.ts';

export interface Traits {
  /** The subjects and labels, as their authors wrote them. */
  headlines: readonly string[];
  /** The changed source files of each repository. */
  sources: readonly (readonly string[])[];
  addsInterface: boolean;
  changesInterface: boolean;
}

const DEPLOYMENT_FILE =
  /(^|\/)(Dockerfile[^/]*|(docker-)?compose[^/]*\.ya?ml|[^/]*\.tf|(helm|charts|k8s|deploy(ment)?s?)\/.*)$/;

/** The first category that fits. Words about a subject say more than words such as "fix" or "add". */
export function categoryOf({ headlines, sources, addsInterface, changesInterface }: Traits): Category {
  const says = (words: RegExp): boolean =>
    headlines.some((headline) => words.test(headline.replace(/\b(fix(es)?|closes) #\d+:? */i, '')));
  const files = sources.flat();
  const isDeployment = files.filter((path) => DEPLOYMENT_FILE.test(path)).length * 2 > files.length;
  if (
    says(
      /\b(secur(e|ity)|CVE-\d+|vulnerab\w+|xss|csrf|redos|prototype pollution|sanitis\w+|sanitiz\w+|redact\w*|telemetry|tracing|metrics?|observab\w+|audit log\w*|logging)\b/i,
    )
  ) {
    return 'security-observability';
  }
  if (isDeployment || says(/\b(deploy\w*|docker\w*|kubernetes|helm|terraform)\b/i)) return 'deployment';
  if (sources.some((paths) => paths.length === 0) || says(/\b(conformance|complian(t|ce)|test suite)\b/i))
    return 'test-conformance';
  if (says(/\b(migrat\w+|port(ed)? to|switch(ed)? (to|from)|replace \S+ (with|by)|move (\S+ )+to|drop support)\b/i))
    return 'migration';
  if (says(/\b(breaking|deprecat\w+|renam\w+|semver-major)\b|^\W*remov\w+|^\w+(\([^)]*\))?!:/i)) return 'api-evolution';
  if (sources.length > 2) return 'transitive';
  const isFeature = says(/^\W*(feat|new|add|support|allow|implement|introduce|expose)|^enhancement$|✨/i);
  if (!(isFeature && addsInterface) && says(/\b(fix\w*|bug\w*|regression|crash\w*|incorrect\w*|prevent|reject)\b|🐛/i))
    return 'bug-fix';
  return changesInterface && !addsInterface && !isFeature ? 'api-evolution' : 'feature';
}
