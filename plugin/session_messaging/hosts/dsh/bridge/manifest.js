// Schemas and wording generated from the Python definitions.
import { readdirSync, readFileSync } from 'node:fs'

const FOLDER = new URL('generated/', import.meta.url)
const { bridge, ...rows } = Object.fromEntries(readdirSync(FOLDER).map(
  file => [file.replace('.json', ''), JSON.parse(readFileSync(new URL(file, FOLDER), 'utf8'))]))

export const manifest = { ...bridge, rows }

/** @typedef {{ en: string, zh: string }} Text */

/** @param {string} key @param {Record<string, Text | string | number>} [values] @returns {Text} */
export function say(key, values = {}) {
  const fill = language => manifest.wording[key][language].replace(/\{(\w+)\}/g, (_, name) => values[name][language] ?? values[name]).trim()
  return { en: fill('en'), zh: fill('zh') }
}
