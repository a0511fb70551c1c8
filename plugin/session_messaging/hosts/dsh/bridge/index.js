// The main row: starts the Python child and translates between it and DSH. Policy, wording and defaults live in Python.
import { join } from 'node:path'
import { Child } from './child.js'
import { inboxes } from './inbox.js'
import { lifecycle } from './lifecycle.js'
import { manifest } from './manifest.js'
import { page } from './page.js'
import { people } from './people.js'
import { findPython } from './python.js'
import { rowOf } from './row.js'
import { directory } from './sessions.js'
import { toolbox } from './tools.js'

export const name = manifest.plugin
export const inject = ['agents', 'sessions', 'tools', 'profileContext']

/** A row whose config changes is unmounted, then mounted; Python must not act on the moment between. */
const SETTLE_MS = 20

/** @param {any} ctx A Cordis context. @param {unknown} config */
export function apply(ctx, config) {
  const { home, patchPath, overlays } = ctx.profileContext
  const rows = new Set([rowOf(ctx, config)])
  const loaded = async () => ctx.get('loader')?.await()
  // Not before DSH is up, which would then have to share the processor with Python's imports.
  const child = new Child((progress, signal) => loaded().then(() => findPython(ctx, progress, signal)))
  const tools = toolbox(ctx, child)
  const sessions = directory(ctx, child)
  const loader = lifecycle(ctx, sessions)
  child.methods = {
    ...tools.methods, ...sessions.methods, ...loader.methods, ...inboxes(ctx, child, loader), ...people(ctx, child, sessions),
  }
  child.beforeSend = sessions.flush
  page(ctx, child)

  child.configure = async () => {
    await new Promise(resolve => setTimeout(resolve, SETTLE_MS))
    await loaded()
    sessions.touchAll()
    const files = [patchPath, join(home, 'cordis.patch.yml')]
    const has = { presets: !!ctx.get('sessionController'), headless: !!ctx.get('headlessStartup'), reloads: !!ctx.get('hmr') }
    const profile = { ...has, started: performance.timeOrigin / 1000, files, overlays }
    return { profile, rows: [...rows] }
  }
  const rowsChanged = () => {
    if (!child.up) tools.show([...rows].flatMap(row => manifest.rows[row.id]?.tools ?? []))
    child.reconfigure()
  }
  rowsChanged()
  ctx.provide('sessionMessaging', {
    /** @param {import('./row.js').Row} row @returns {() => void} The undo. */
    mount(row) {
      rows.add(row)
      rowsChanged()
      return () => void (rows.delete(row) && !child.stopped && rowsChanged())
    },
    /** @returns {Promise<number | null>} Once Python has acted on all so far: when it last applied config. */
    settled: () => child.call('settled', {}).catch(() => null),
  })
  ctx.effect(() => {
    child.start()
    return () => child.stop()
  })
}
