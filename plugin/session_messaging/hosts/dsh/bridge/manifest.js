// Schemas and wording generated from the Python definitions.
import { readFileSync } from 'node:fs'

/** @typedef {{ en: string, zh: string }} Text */
/** @typedef {{ name: string, description: string, parameters: object }} Definition */

/** @param {string} name */
const read = name => JSON.parse(readFileSync(new URL(`generated/${name}.json`, import.meta.url), 'utf8'))

/** @type {{ plugin: string, rows: string[], command: object, wording: Record<string, Text> }} */
export const manifest = read('bridge')

/** The tools of one of our rows. Those of another package's row are known only to Python. @param {string} row */
export const toolsOf = row => /** @type {Definition[]} */ (manifest.rows.includes(row) ? read(row).tools : [])

/** @param {string} key @param {Record<string, Text | string | number>} [values] @returns {Text} */
export function say(key, values = {}) {
  /** @param {keyof Text} language */
  function fill(language) {
    const text = manifest.wording[key][language].replace(/\{(\w+)\}/g, (_, name) => {
      const value = values[name]
      return typeof value === 'object' ? value[language] : String(value)
    })
    return text.trim()
  }
  return { en: fill('en'), zh: fill('zh') }
}
