// Reads a bundle's files.
/** @import { Open } from "./index.js" */

/** @typedef {(name: string) => Promise<Uint8Array<ArrayBuffer>>} Read */

export class MissingFile extends Error {}

/** @type {(bytes: Uint8Array) => any} */
export const json = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

/** @type {(open: Open) => Read} */
export const reader = (open) => async (name) => {
  const response = await open(name).catch((error) => {
    if (error?.code === "ENOENT") return new Response(null, { status: 404 });
    throw error;
  });
  if (!response.ok) {
    const Fault = response.status === 404 ? MissingFile : Error;
    throw new Fault(`The bundle's ${name} is missing (${response.status}).`);
  }
  return new Uint8Array(await response.arrayBuffer());
};

/**
 * Gives no file that does not match its checksum in manifest.json.
 * @type {(read: Read) => Promise<Read>}
 */
export async function verified(read) {
  const subtle = globalThis.crypto?.subtle;
  if (!subtle) throw new Error("Checking a bundle needs HTTPS or localhost.");
  /** @param {string} fault */
  const damaged = (fault) => new Error(`The bundle is damaged: ${fault}. Download it again.`);
  const manifest = await read("manifest.json");
  /** @type {Record<string, string> | undefined} */
  let checksums;
  try {
    ({ checksums } = json(manifest));
  } catch {
    throw damaged("manifest.json cannot be understood");
  }
  return async (name) => {
    const bytes = await read(name).catch((error) => {
      throw error instanceof MissingFile ? damaged(`${name} is missing`) : error;
    });
    const digest = new Uint8Array(await subtle.digest("SHA-256", bytes));
    const checksum = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    if (checksum !== checksums?.[name]) throw damaged(`${name} does not match its checksum`);
    return bytes;
  };
}
