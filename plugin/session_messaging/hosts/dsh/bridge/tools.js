// Our tools in DSH's registry, who is denied them, and the check before DSH's own tools.
import { encode, within } from './child.js'

/** The longest that DSH's own work waits for a child that is up but does not answer. */
const PATIENCE_MS = 2_000

/** @typedef {{ name: string, description: string, parameters: object }} Definition */

/** @param {any} ctx @param {import('./child.js').Child} child */
export function toolbox(ctx, child) {
  /** @type {Map<string, { text: string, undo: () => void }>} */
  const shown = new Map()
  /** The undo of each agent's restriction, which would outlive this plugin. @type {Map<any, () => void>} */
  const restrictions = new Map()
  let watched = new Set()

  /** @param {any} agent @param {string[]} [denied] Python's word. Without it, a sub-agent gets nothing. */
  function restrict(agent, denied = agent.session.header.origin === 'subagent' ? [...shown.keys()] : []) {
    const deny = denied.filter(name => shown.has(name)), before = restrictions.get(agent)
    restrictions.delete(agent)
    if (deny.length && ctx.agents.get(agent.id) === agent) restrictions.set(agent, agent.ctx.tools.restrict({ deny }))
    before?.()
  }

  /** @param {Definition} definition */
  const register = definition => ctx.tools.register({
    ...definition,
    output: {
      schema: { type: 'object' },
      render: (_, { text }) => [{ type: 'text', text }],
      presentationMeta: (_, { carries }) => carries.length ? { carries } : {},
    },
    execute: (args, { agent, parent, signal }) => child.call('call', {
      id: agent?.id ?? '', name: definition.name, arguments: encode(args ?? {}), logged: !parent && agent?.status === 'running',
    }, signal),
  })

  /** @param {Definition[]} tools @param {Record<string, string[]>} [denied] */
  function show(tools, denied = {}) {
    const wanted = new Map(tools.map(tool => [tool.name, JSON.stringify(tool)]))
    for (const [name, { text, undo }] of shown) if (wanted.get(name) !== text) { undo(); shown.delete(name) }
    for (const tool of tools.filter(({ name }) => !shown.has(name))) {
      try {
        shown.set(tool.name, { text: wanted.get(tool.name), undo: register(tool) })
      } catch (error) { // Another plugin has the name.
        console.error(error.message)
      }
    }
    for (const agent of ctx.agents.list()) restrict(agent, denied[agent.id])
  }

  ctx.on('agent/created', async ({ agent }) => {
    restrict(agent)
    if (child.up) await within(child.call('created', { id: agent.id }).then(denied => restrict(agent, denied)).catch(() => {}), PATIENCE_MS)
  })
  ctx.on('agent/disposed', ({ agent }) => void restrictions.delete(agent))
  ctx.on('tools/pre-execute', (exec, next) => {
    if (!watched.has(exec.name) || !exec.agent || !child.up) return next()
    const asked = child.call('beforeTool', { id: exec.agent.id, name: exec.name, arguments: exec.arguments })
    return within(asked.catch(() => {}), PATIENCE_MS).then(reason => reason ? { kind: 'deny', reason } : next())
  })
  ctx.effect(() => () => restrictions.forEach(undo => undo()))
  child.onDown = () => { watched = new Set() }

  return {
    show,
    methods: { tools: ({ tools, denied }) => show(tools, denied), watch: ({ names }) => { watched = new Set(names) } },
  }
}
