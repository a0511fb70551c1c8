// The main row: starts the Python child and translates between it and DSH. Policy, wording and defaults live in Python.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Child } from './child.js'
import { hostTools } from './host_tools.js'
import { inboxes } from './inbox.js'
import { lifecycle } from './lifecycle.js'
import { manifest, toolsOf } from './manifest.js'
import { page } from './page.js'
import { people } from './people.js'
import { findPython } from './python.js'
import { findMissing, overlaysOf } from './release.js'
import { rowOf } from './row.js'
import { sandbox } from './sandbox.js'
import { directory } from './sessions.js'
import { toolbox } from './tools.js'

export const name = manifest.plugin
export const inject = ['agents', 'sessions', 'tools', 'profileContext']

/** A row whose config changes is unmounted, then mounted; Python must not act on the moment between. */
const SETTLE_MS = 20

/** @param {any} ctx A Cordis context. @param {unknown} config */
export function apply(ctx, config) {
  const rows = new Set([rowOf(ctx, config)])
  const loaded = async () => ctx.get('loader')?.await?.()
  // Not before DSH is up, which would then have to share the processor with Python's imports.
  const child = new Child((progress, signal) => loaded().then(() => findPython(ctx, progress, signal)))
  const checkRelease = releaseCheck(ctx, child)
  const tools = toolbox(ctx, child)
  const sessions = directory(ctx, child)
  const loader = lifecycle(ctx, sessions)
  child.methods = {
    ...tools.methods,
    ...sessions.methods,
    ...loader.methods,
    ...inboxes(ctx, child, loader),
    ...hostTools(ctx, child),
    ...sandbox(ctx),
    ...people(ctx, child, sessions),
  }
  child.beforeSend = sessions.flush
  page(ctx, child)

  child.configure = async () => {
    await sleep(SETTLE_MS)
    await loaded()
    checkRelease()
    sessions.touchAll()
    return { profile: profileOf(ctx), rows: [...rows] }
  }
  function rowsChanged() {
    if (!child.up) tools.show([...rows].flatMap(row => toolsOf(row.id)))
    child.reconfigure()
  }
  rowsChanged()
  ctx.provide('sessionMessaging', {
    /** @param {import('./row.js').Row} row @returns {() => void} The undo. */
    mount(row) {
      rows.add(row)
      rowsChanged()
      return () => {
        if (rows.delete(row) && !child.stopped) rowsChanged()
      }
    },
    /** @returns {Promise<number | null>} Once Python has acted on all so far: when it last applied config. */
    settled: () => child.call('settled', {}).catch(() => null),
  })
  ctx.effect(() => {
    child.start()
    return () => child.stop()
  })
}

/**
 * Tells Python what this release lacks. What an agent must have is checked as soon as there is an agent.
 * @param {any} ctx @param {Child} child
 */
function releaseCheck(ctx, child) {
  let [sample] = ctx.agents.list()
  const check = () => child.notify('missing', { missing: findMissing(ctx, sample) })
  /** @param {{ agent: any }} event */
  function checkFirstAgent({ agent }) {
    if (sample) return
    sample = agent
    check()
  }
  ctx.on('agent/created', checkFirstAgent, { prepend: true })
  return check
}

/** The fields of Python's `Profile`. @param {any} ctx */
function profileOf(ctx) {
  const { home, patchPath } = ctx.profileContext
  return {
    presets: Boolean(ctx.get('sessionController')),
    headless: Boolean(ctx.get('headlessStartup')),
    reloads: Boolean(ctx.get('hmr')),
    started: performance.timeOrigin / 1000,
    files: [patchPath, join(home, 'cordis.patch.yml')],
    ...overlaysOf(ctx),
  }
}
