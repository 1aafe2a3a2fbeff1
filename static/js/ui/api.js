// Calls to /api/v1/, with the CSRF token and the server's one error shape.

// A seed has 63 bits and a JavaScript number 53, so a long one stays text. The API takes either.
const LONG_SEED = /("seed": ?)(\d{16,})(?=[,}])/g;
const LOGGED_OUT = "You are logged out. Log in again in another tab, then try again here.";

export class ApiError extends Error {
  /** `details` holds every field of the reply, and `problems` its list of places. */
  constructor(message, { status = 0, code = "failed", details = {} } = {}) {
    super(message);
    Object.assign(this, { status, code, details, problems: details.problems ?? [] });
  }
}

export const isAbort = (error) => error?.name === "AbortError";

export function apiUrl(path, params = {}) {
  const address = new URL(path, `${location.origin}/api/v1/`);
  for (const [name, value] of Object.entries(params ?? {})) {
    for (const each of [value].flat()) {
      if (each != null && each !== "") address.searchParams.append(name, each);
    }
  }
  return address.pathname + address.search;
}

export const api = {
  get: (path, params, options) => send("GET", apiUrl(path, params), undefined, options),
  post: (path, body = {}, options) => send("POST", apiUrl(path), body, options),
  patch: (path, body, options) => send("PATCH", apiUrl(path), body, options),
  delete: (path, options) => send("DELETE", apiUrl(path), undefined, options),
};

/** A multipart body with one `file` part for each file. */
export function fileForm(files, fields = {}) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value);
  return form;
}

/** A request that proves large shows its progress, and can be cancelled: see request-job.js. */
async function send(method, address, body, options = {}) {
  const { signal } = options;
  const headers = { Prefer: "respond-async" };
  if (method !== "GET") headers["X-CSRFToken"] = csrfToken();
  if (body instanceof FormData) {
    body = await (await import("./gzip.js")).gzippedIfLarge(body);
  } else if (body !== undefined) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const reply = await fetch(address, { method, headers, body, signal }).catch((error) => {
    if (isAbort(error)) throw error;
    throw new ApiError("The server cannot be reached. Is it still running?", {
      code: "unreachable",
    });
  });
  const isJson = reply.status !== 204 && reply.headers.get("Content-Type")?.includes("json");
  const text = await reply.text();
  const content = isJson ? JSON.parse(text.replace(LONG_SEED, '$1"$2"')) : text;
  if (reply.headers.has("Preference-Applied")) {
    const { followRequest } = await import("./request-job.js");
    await followRequest(content, { readOnly: method === "GET", ...options });
    return api.get(`jobs/${content.id}/reply/`, null, { signal });
  }
  if (reply.ok) return content;
  const details = content.error ? { ...content, ...content.error } : {};
  if (reply.status === 401) details.message = LOGGED_OUT;
  const message = details.message ?? `The server answered ${reply.status} ${reply.statusText}.`;
  throw new ApiError(message, { status: reply.status, code: details.code, details });
}

// The cookie, unlike a token written into the page, is still right after a login in another tab.
function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
}
