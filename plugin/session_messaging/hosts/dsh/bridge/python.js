// Which Python runs the child.
import { readFile } from 'node:fs/promises'

const ROOT = new URL('../../../../../', import.meta.url)

/** @returns {Promise<string>} The interpreter of the installation that wrote this bundle. */
export async function findPython() {
  return JSON.parse(await readFile(new URL('installation.json', ROOT), 'utf8')).python
}
