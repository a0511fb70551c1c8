// The route that the browser half calls, behind DSH's own sign-in. Python answers; only DSH can write its patch file.
import { isDeepStrictEqual } from 'node:util'
import { within } from './child.js'
import { say } from './manifest.js'
import { evaluatedConfig, ownRow } from './release.js'

const PATH = '/api/session-messaging/page'
/** A restart that is over by then is not worth a warning. DSH's own `@` menu is never kept waiting for one. */
const RESTART_MS = 3_000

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
    const editor = ctx.get('configEditor')
    const { errors, config } = await child.call('settingsChange', { ...before, changes })
    if (errors) return { errors }
    await editor.edit(entry, (/** @type {unknown} */ current) => {
      if (!isDeepStrictEqual(current, before.written ?? {})) throw new Error(say('changed_meanwhile').en)
      return config
    })
    return {}
  }

  /** @param {{ request: string, params: any }} body */
  async function answer({ request, params }) {
    if (request === 'rows') return rows()
    if (!child.up && request !== 'mentions')
      await within(
        child.call('ping', {}).catch(() => {}),
        RESTART_MS,
      )
    if (!child.up) return { down: child.cause }
    if (request === 'form') return form(params)
    if (request === 'save') return save(params)
    return child.call('page', { request, params })
  }

  /** @param {{ json(): Promise<any> }} request */
  async function fetch(request) {
    const answered = request.json().then(answer)
    return Response.json(await answered.catch(error => ({ error: error.message })))
  }

  ctx.inject(['connection'], (/** @type {any} */ { connection }) => {
    connection.fetch.register({ path: PATH, methods: ['POST'], requestBody: 'buffered', fetch })
  })
}
