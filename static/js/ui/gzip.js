// Gzips the files of an upload that would be too large as they are, such as a master's log.

// Just under what the server takes in one request.
const MOST_BYTES = 500 * 2 ** 20;

/**
 * Every reader takes gzip, whatever the file's name. A smaller form is returned as it is.
 * @param {FormData} form
 * @returns {Promise<FormData>}
 */
export async function gzippedIfLarge(form) {
  const sizes = [...form.values()].map((value) => (value instanceof File ? value.size : 0));
  if (sizes.reduce((total, size) => total + size, 0) <= MOST_BYTES) return form;
  const smaller = new FormData();
  for (const [name, value] of form) {
    smaller.append(name, value instanceof File ? await gzipped(value) : value);
  }
  return smaller;
}

/** @param {File} file */
async function gzipped(file) {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  if (first === 0x1f && second === 0x8b) return file;
  const stream = file.stream().pipeThrough(new CompressionStream("gzip"));
  return new File([await new Response(stream).blob()], file.name);
}
