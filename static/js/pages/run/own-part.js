// The server names a role's own frameworks `eng/.`, where they stand among its subroles.

const OWN_PART = "/.";

/**
 * The role itself, for its own part. Any other path stays as it is.
 * @param {string} path
 */
export const ownerOf = (path) => (path.endsWith(OWN_PART) ? path.slice(0, -OWN_PART.length) : path);

/** @param {string} path */
export const fullName = (path) => (path.endsWith(OWN_PART) ? `${ownerOf(path)} itself` : path);

/** @param {string} path */
export const lastName = (path) => fullName(path).replace(/^.*\//, "");
