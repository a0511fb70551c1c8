// The route that the browser half calls, behind DSH's own sign-in. Python answers; only DSH can write its patch file.
const PATH = '/api/session-messaging/page'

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
      const { errors, config } = await child.call('settingsChange', { ...configOf(entry), changes })
      if (!errors) await editor.edit(entry, () => config)
      return { errors }
    },
  }

  async function answer({ request, params }) {
    if (request === 'rows') return { rows: entries().filter(({ options }) => options.name.split('/')[0] === bundle).map(({ options }) => options.id) }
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
