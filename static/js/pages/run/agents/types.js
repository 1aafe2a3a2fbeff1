// The replies that the Agents tab draws. explorer/pages/api/agent_replies.py describes them.

/** @typedef {Record<string, number>} Units */

/**
 * @typedef {object} Agent
 * @property {string} agent
 * @property {string} hostname
 * @property {"active" | "inactive" | "absent"} status
 * @property {string | null} holder
 * @property {number} full
 * @property {Units} total
 * @property {Units} allocated
 * @property {Units} offered
 * @property {Units} free
 * @property {Units} usable
 * @property {string} attributes
 * @property {{role: string, allocated: Units, offered: Units}[]} shares
 */

/** @typedef {{value: string | null, size: Units | null, count: number, rest: boolean}} Group */

/**
 * @typedef {object} Room
 * @property {string} resource
 * @property {number} total
 * @property {number} free
 * @property {number} stranded
 * @property {string | null} agent
 * @property {Units} largest_task
 */

/**
 * @typedef {object} Picture
 * @property {number} round
 * @property {number} time
 * @property {string} group
 * @property {string[]} attributes
 * @property {Group[]} groups
 * @property {string} cells
 * @property {{name: string, agents: number}[]} keys
 * @property {number | null} selected
 * @property {Agent[] | null} tiles
 * @property {number} agents
 * @property {number} in_use
 * @property {number} on_offer
 * @property {number} inactive
 * @property {Room[]} room
 */

/** @typedef {{absent: boolean, key: number, allocated: number | null, offered: number, inactive: boolean}} Cell */

/**
 * How cells are coloured.
 * @typedef {object} Colouring
 * @property {"holder" | "full" | "cause"} by
 * @property {(key: string) => string} colourOf
 * @property {(key: string) => HTMLElement} chip
 */

export {};
