// Numbers in the units that people read. A missing value shows as a dash.

const MISSING = "–";
const formats = new Map();
// Mesos counts these in MB, and a GB is 1,024 of them.
const IN_MEGABYTES = new Set(["mem", "disk"]);
const USUAL_RESOURCES = ["cpus", "mem", "gpus", "disk"];
const BYTE_UNITS = ["B", "KB", "MB", "GB", "TB", "PB", "EB"];
const TIME_UNITS = [
  { from: 172800, size: 86400, name: "days" },
  { from: 7200, size: 3600, name: "h" },
  { from: 120, size: 60, name: "min" },
  { from: 0.9995, size: 1, name: "s" },
  { from: 0.9995e-3, size: 1e-3, name: "ms" },
  { from: 0.9995e-6, size: 1e-6, name: "µs" },
  { from: 0, size: 1e-9, name: "ns" },
];

/** About three significant digits, but never rounded past the units. */
export function number(value, decimals) {
  if (value == null || Number.isNaN(value)) return MISSING;
  const size = Math.abs(value);
  const digits = decimals ?? (size >= 100 ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 3);
  if (!formats.has(digits)) {
    const options = { maximumFractionDigits: digits, signDisplay: "negative" };
    formats.set(digits, new Intl.NumberFormat("en-US", options));
  }
  return formats.get(digits).format(value).replace("-", "−");
}

export function percent(fraction, decimals = 1) {
  if (fraction == null) return MISSING;
  const least = 10 ** -decimals;
  if (fraction > 0 && fraction * 100 < least / 2) return `<${number(least, decimals)}%`;
  return `${number(fraction * 100, decimals)}%`;
}

/** A moment of a run, exactly: 5 min 59 s, where `seconds` would say 5.98 min. */
export function clock(value) {
  const unit = timeUnit(value);
  if (unit.size < 60) return seconds(value);
  const smaller = TIME_UNITS[TIME_UNITS.indexOf(unit) + 1];
  const rest = Math.floor((value % unit.size) / smaller.size);
  const whole = `${number(Math.floor(value / unit.size))} ${unit.name}`;
  return rest ? `${whole} ${rest} ${smaller.name}` : whole;
}

export function timeUnit(value) {
  return TIME_UNITS.find((unit) => Math.abs(value || 1) >= unit.from);
}

// No line breaks between a number and its unit.
export const inUnit = (value, unit) => `${number(value / unit.size)}\u00a0${unit.name}`;

export function seconds(value) {
  if (value == null) return MISSING;
  return inUnit(value, timeUnit(value));
}

function byteUnit(count) {
  const power = Math.floor(Math.log2(Math.max(1, Math.abs(count))) / 10);
  const index = Math.min(power, BYTE_UNITS.length - 1);
  return { size: 1024 ** index, name: BYTE_UNITS[index] };
}

export function bytes(count) {
  if (count == null) return MISSING;
  return inUnit(count, byteUnit(count));
}

/** The unit for amounts of a resource up to `largest`: divide by `size`, and show `name`. */
export function resourceUnit(resource, largest) {
  if (!IN_MEGABYTES.has(resource)) return { size: 1, name: "" };
  const unit = byteUnit(Math.max(1, largest) * 2 ** 20);
  return { size: unit.size / 2 ** 20, name: unit.name };
}

export function amount(resource, value) {
  if (value == null) return MISSING;
  if (value === 0) return "0";
  if (IN_MEGABYTES.has(resource)) return bytes(value * 2 ** 20);
  return number(value, Math.abs(value) >= 1000 ? 0 : Math.abs(value) >= 1 ? 2 : 3);
}

export function quantity(resource, value) {
  const name = value === 1 && /^(cpu|gpu|port)s$/.test(resource) ? resource.slice(0, -1) : resource;
  return `${amount(resource, value)} ${name}`;
}

/** Resource-seconds, as `work` in allocator/scenario/phrases.py writes them. */
export function work(resource, value) {
  if (!value) return "0";
  const inGigabytes = IN_MEGABYTES.has(resource);
  const noun = inGigabytes ? "GB" : resource.replace(/^([cg]pu)s$/, "$1");
  const size = inGigabytes ? value / 1024 : value;
  const [count, unit] = size >= 7200 ? [size / 3600, "hours"] : [size, "seconds"];
  return `${number(count, count >= 100 ? 0 : 1)} ${noun}-${unit}${inGigabytes ? ` of ${resource}` : ""}`;
}

/** A resource's name as it reads in a sentence. */
export const resourceName = (resource) => (resource === "mem" ? "memory" : resource);

export function quantities(amounts) {
  const names = new Set([...USUAL_RESOURCES, ...Object.keys(amounts ?? {})]);
  const present = [...names].filter((name) => Object.hasOwn(amounts ?? {}, name));
  return present.map((name) => quantity(name, amounts[name])).join(", ") || MISSING;
}

export function plural(count, one, many = `${one}s`) {
  return `${number(count)} ${count === 1 ? one : many}`;
}

export function signed(value, format = number) {
  if (value == null) return MISSING;
  return (value > 0 ? "+" : value < 0 ? "−" : "") + format(Math.abs(value));
}

export const ratio = (value) => (value == null ? MISSING : `${number(value)}×`);
export const list = (items) => new Intl.ListFormat("en-GB").format(items);

export function dateTime(iso) {
  if (!iso) return MISSING;
  return new Date(iso).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

export function ago(iso) {
  if (!iso) return MISSING;
  const elapsed = (Date.now() - new Date(iso)) / 1000;
  if (elapsed < 60) return "just now";
  if (elapsed < 3600) return `${Math.floor(elapsed / 60)} min ago`;
  if (elapsed < 86400) return `${Math.floor(elapsed / 3600)} h ago`;
  if (elapsed < 14 * 86400) return `${plural(Math.floor(elapsed / 86400), "day")} ago`;
  return new Date(iso).toLocaleDateString("en-GB", { dateStyle: "medium" });
}
