// The addresses of pages that other pages link to.

/**
 * One revision's page. An address without a revision would open the latest, which may be another.
 * @param {number} scenario
 * @param {number} revision
 * @param {Record<string, string>} [state] The tab, and what else the page keeps in its address.
 * @returns {string}
 */
export function scenarioUrl(scenario, revision, state = {}) {
  const query = new URLSearchParams({ revision: String(revision), ...state });
  return `/scenarios/${scenario}/?${query}`;
}
