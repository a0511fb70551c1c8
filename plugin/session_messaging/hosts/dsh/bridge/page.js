// The route that the browser half calls, behind DSH's own sign-in. Python answers.
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { within } from './child.js'
import { say } from './manifest.js'
import { evaluatedConfig, ownRow } from './release.js'

const PATH = '/api/session-messaging/page'
/** A restart that is over by then is not worth a warning. DSH's own `@` menu is never kept waiting for one. */
const RESTART_MS = 3_000
/** How long DSH may take to notice a change to its patch file. */
const RELOAD_MS = 15_000

/** @param {any} entry */
const configOf = entry => ({
  row: entry.options.id,
  written: entry.options.config ?? null,
  config: evaluatedConfig(entry) ?? null,
})

/** @param {any} ctx @param {import('./child.js').Child} child */
export function page(ctx, child) {
  const bundle = ownRow(ctx).name
  /** @returns {any[]} */
  const entries = () => ctx.get('configEditor').entries()
  /** @param {string} row */
  const find = row => entries().find(entry => entry.options.id === row)

  function rows() {
    const all = entries().map(({ options: { id, name } }) => ({ id, name }))
    return { rows: all.filter(({ name }) => name.split('/')[0] === bundle) }
  }

  /** @param {{ row: string }} params */
  async function form({ row }) {
    const entry = find(row)
    return { ...(await child.call('settingsForm', configOf(entry))), off: entry.disabled }
  }

  /** @param {{ row: string, changes: object }} params */
  async function save({ row, changes }) {
    const entry = find(row)
    const before = configOf(entry)
    const off = Boolean(entry.disabled)
    const { config, ...refusal } = await child.call('settingsChange', { ...before, changes, off })
    if (!config) return refusal
    if (off) return reloaded(row, config)
    let changedMeanwhile = false
    await ctx.get('configEditor').edit(entry, (/** @type {unknown} */ current) => {
      changedMeanwhile = !isDeepStrictEqual(current, before.written ?? {})
      return changedMeanwhile ? current : config
    })
    return changedMeanwhile ? { error: { text: say('changed_meanwhile') } } : {}
  }

  /**
   * Python has written the file. The form shows DSH's values, so wait for those.
   * @param {string} row @param {object} config
   */
  async function reloaded(row, config) {
    const deadline = Date.now() + RELOAD_MS
    while (Date.now() < deadline && !isDeepStrictEqual(find(row)?.options.config, config)) await sleep(50)
    return {}
  }

  const down = () => (child.starting || child.stopped ? { starting: child.cause } : { down: child.cause })

  /** @param {{ request: string, params: any, language?: string }} body */
  async function answer({ request, params, language = '' }) {
    if (request === 'rows') return rows()
    if (!child.up && request !== 'mentions')
      await within(
        child.call('ping', {}).catch(() => {}),
        RESTART_MS,
      )
    if (!child.up) return down()
    if (request === 'form') return form(params)
    if (request === 'save') return save(params)
    return child.call('page', { request, params, language })
  }

  /** @param {Error} error */
  const failure = error => (child.up ? { error: { text: say('unexpected'), detail: error.message } } : down())

  /** @param {{ json(): Promise<any> }} request */
  async function fetch(request) {
    const answered = request.json().then(answer)
    return Response.json(await answered.catch(failure))
  }

  ctx.inject(['connection'], (/** @type {any} */ { connection }) => {
    connection.fetch.register({ path: PATH, methods: ['POST'], requestBody: 'buffered', fetch })
  })
}
