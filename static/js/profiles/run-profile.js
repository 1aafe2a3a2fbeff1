// Finding the profile of a run, or having a worker make it.
import { api } from "../ui/api.js";
import { followJob } from "../ui/jobs.js";

/** `{profile, job}`: at most one is set. `rounds` is `{first, last}`, or empty for the whole run. */
export const findProfile = (run, rounds, signal) =>
  api.get(`runs/${run}/profiles/`, rounds, { signal });

/** Gives the profile, showing progress in `element` if it has yet to be made. */
export async function makeProfile(element, run, rounds, options) {
  const { signal } = options;
  const { profile, job } = await api.post(`runs/${run}/profiles/`, rounds, { signal });
  if (profile) return profile;
  await followJob(element, job, options);
  return (await findProfile(run, rounds, signal)).profile;
}
