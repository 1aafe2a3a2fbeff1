/**
 * @typedef {{role: string, agent: string}} Selection
 *
 * @typedef {object} WaitSpread
 * @property {number} jobs
 * @property {number} mean
 * @property {number} median
 * @property {number} p95
 * @property {number} longest
 * @property {number[]} bins
 *
 * @typedef {{simulated: WaitSpread, recorded: WaitSpread | null, matched: WaitSpread | null}} GroupWaits
 *
 * @typedef {object} JobWaits
 * @property {number} jobs
 * @property {number} restarted
 * @property {number} never_started
 * @property {number[]} bin_tops
 * @property {GroupWaits | null} whole
 * @property {{role: string, waits: GroupWaits}[]} by_role
 * @property {number} roles_left_out
 * @property {string | null} resource
 * @property {{least: number, most: number, waits: GroupWaits}[]} by_size
 * @property {string[]} resources
 * @property {string[]} roles
 * @property {string[]} agents
 *
 * @typedef {object} LaneAttempt
 * @property {number | null} queued
 * @property {number | null} start
 * @property {number} stop
 * @property {string} fate
 * @property {string | null} evicted_by
 *
 * @typedef {{framework: string, job: number, role: string, attempts: LaneAttempt[], left_out: number}} Lane
 * @typedef {{since: number, until: number, jobs: number, lanes: Lane[]}} Timeline
 *
 * @typedef {object} JobRow
 * @property {string} framework
 * @property {number} job
 * @property {number} tasks
 * @property {Record<string, number>} resources
 * @property {string} agents
 * @property {number} agent_count
 * @property {number | null} why_round
 */
export {};
