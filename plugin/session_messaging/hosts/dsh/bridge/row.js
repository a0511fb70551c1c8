// Every row but the main one: its id names a Python plugin, and mounting it tells the bridge so.
import { ownRow } from './release.js'

export const inject = ['sessionMessaging']

/** @typedef {{ id: string, config?: unknown }} Row */

/**
 * The row as the user wrote it, stray keys too, so that Python can name a misspelt one.
 * @param {any} ctx @param {unknown} config With its `!!js` evaluated. @returns {Row}
 */
export function rowOf(ctx, config) {
  const { name, disabled, config: written, ...row } = ownRow(ctx)
  return written === undefined ? row : { ...row, config }
}

/** @param {any} ctx @param {unknown} config */
export function apply(ctx, config) {
  ctx.effect(() => ctx.sessionMessaging.mount(rowOf(ctx, config)))
}
