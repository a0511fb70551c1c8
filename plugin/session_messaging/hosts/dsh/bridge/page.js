// The route that the browser half calls, behind DSH's own sign-in. Python answers; only DSH can write its patch file.
import { isDeepStrictEqual } from 'node:util'
import { within } from './child.js'

const PATH = '/api/session-messaging/page'
/** A restart that is over by then is not worth a warning. DSH's own `@` menu is never kept waiting for one. */
const RESTART_MS = 3_000

/** @param {any} ctx @param {import('./child.js').Child} child */
export function page(ctx, child) {
  const entries = () => ctx.get('configEditor').entries()
  const bundle = ctx.fiber.entry.options.name
  const find = row => entries().find(entry => entry.options.id === row)
  const configOf = entry => ({
    row: entry.options.id, written: entry.options.config ?? null, config: (entry.fiber?.config ?? entry.options.config) ?? null,
  })

  const requests = {
    async form({ row }) {
      const entry = find(row)
      return { ...await child.call('settingsForm', configOf(entry)), off: entry.disabled }
    },
    async save({ row, changes }) {
      const entry = find(row), editor = ctx.get('configEditor')
      const before = configOf(entry), { errors, config } = await child.call('settingsChange', { ...before, changes })
      if (errors) return { errors }
      await editor.edit(entry, current => {
        if (!isDeepStrictEqual(current, before.written ?? {})) throw new Error('The patch file changed meanwhile. Save again.')
        return config
      })
      return {}
    },
  }

  async function answer({ request, params }) {
    if (request === 'rows') return { rows: entries().map(({ options: { id, name } }) => ({ id, name })).filter(({ name }) => name.split('/')[0] === bundle) }
    if (!child.up && request !== 'mentions') await within(child.call('page', { request: 'health', params: {} }).catch(() => {}), RESTART_MS)
    if (!child.up) return { down: child.cause }
    return Object.hasOwn(requests, request) ? requests[request](params) : child.call('page', { request, params })
  }

  ctx.inject(['connection'], ({ connection }) => void connection.fetch.register({
    path: PATH,
    methods: ['POST'],
    requestBody: 'buffered',
    fetch: request => request.json().then(answer).catch(error => ({ error: error.message })).then(body => Response.json(body)),
  }))
}
