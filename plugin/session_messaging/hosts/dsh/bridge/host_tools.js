// Python's check before one of DSH's own tools runs, and before any of them changes a file.
import { within } from './child.js'
import { FILE_EVENTS } from './release.js'
import { PATIENCE_MS } from './tools.js'

/** @param {any} ctx @param {import('./child.js').Child} child */
export function hostTools(ctx, child) {
  let watched = { names: new Set(), files: false }
  child.onDown = () => {
    watched = { names: new Set(), files: false }
  }

  /** @param {string} method @param {object} params @returns {Promise<string | undefined>} The reason to deny. */
  const ask = (method, params) =>
    within(
      child.call(method, params).catch(() => {}),
      PATIENCE_MS,
    )

  /** @param {any} exec @param {() => unknown} next */
  function beforeTool({ name, agent, arguments: given }, next) {
    if (!watched.names.has(name) || !agent || !child.responsive) return next()
    const asked = ask('beforeTool', { id: agent.id, name, arguments: given })
    return asked.then(reason => (reason ? { kind: 'deny', reason } : next()))
  }

  /** @param {{ displayPath: string }} target @param {any} exec @param {() => unknown} next */
  async function beforeFileChange(target, exec, next) {
    if (!watched.files || !exec?.agent || !child.responsive) return next()
    const path = ctx.get('fs')?.processPath?.(target) ?? target.displayPath
    const reason = await ask('beforeFileChange', { id: exec.agent.id, path })
    if (reason) throw new Error(reason)
    return next()
  }

  ctx.on('tools/pre-execute', beforeTool)
  // First, because one of DSH's own listeners never calls the next.
  for (const event of FILE_EVENTS) ctx.on(event, beforeFileChange, { prepend: true })

  return {
    /** @param {{ names: string[], files: boolean }} params */
    watch({ names, files }) {
      watched = { names: new Set(names), files }
    },
  }
}
