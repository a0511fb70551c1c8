// Our tools in DSH's registry, and who is denied them.
import { within } from './child.js'
import { isDependent } from './release.js'
import { encode } from './wire.js'

/** @typedef {import('./manifest.js').Definition} Definition */
/** @typedef {{ text: string, tool: any, unregister?: () => void }} Shown */

/** The longest that DSH's own work waits for a child that is up but does not answer. */
export const PATIENCE_MS = 2_000

/** @param {any} ctx @param {import('./child.js').Child} child */
export function toolbox(ctx, child) {
  /** By name. One that has no `unregister` lost its name to another plugin. @type {Map<string, Shown>} */
  const shown = new Map()
  /** What undoes the changes to each agent, which would outlive this plugin. @type {Map<any, (() => void)[]>} */
  const changes = new Map()

  /** @param {Definition} definition */
  const toolOf = definition => ({
    ...definition,
    output: {
      schema: { type: 'object' },
      /** @param {unknown} _ @param {{ text: string }} result */
      render: (_, { text }) => [{ type: 'text', text }],
      /** @param {unknown} _ @param {{ carries: string[] }} result */
      presentationMeta: (_, { carries }) => (carries.length ? { carries } : {}),
    },
    /** @param {unknown} given @param {any} exec */
    execute(given, { agent, parent, signal }) {
      const logged = !parent && agent?.status === 'running'
      const call = { id: agent?.id ?? '', name: definition.name, arguments: encode(given ?? {}), logged }
      return child.call('call', { ...call, nested: Boolean(parent) }, signal)
    },
  })

  /** @param {any} registry @param {any} tool @returns {(() => void) | undefined} The undo, if DSH took the tool. */
  function register(registry, tool) {
    try {
      return registry.register(tool)
    } catch (/** @type {any} */ error) {
      child.notify('toolRejected', { name: tool.name, error: error.message })
    }
  }

  function registerFreeNames() {
    for (const [name, entry] of shown) {
      if (!entry.unregister && !ctx.tools.get(name)) entry.unregister = register(ctx.tools, entry.tool)
    }
  }

  /** @param {any} agent */
  function undoChanges(agent) {
    for (const undo of changes.get(agent) ?? []) undo()
    changes.delete(agent)
  }

  /**
   * Hide what is denied. Where the agent sees another plugin's tool under one of our names, put ours in front of it.
   * @param {any} agent @param {string[]} [denied] Python's word. Without it, a sub-agent gets nothing.
   */
  function equip(agent, denied = isDependent(agent.session.header) ? [...shown.keys()] : []) {
    undoChanges(agent)
    if (ctx.agents.get(agent.id) !== agent) return
    const deny = denied.filter(name => shown.has(name) && ctx.tools.get(name, agent))
    const undos = deny.length ? [agent.ctx.tools.restrict({ deny })] : []
    for (const [name, { tool }] of shown) {
      const seen = ctx.tools.get(name, agent)
      if (seen && seen !== tool) undos.push(register(agent.ctx.tools, tool))
    }
    changes.set(agent, undos.filter(Boolean))
  }

  /** @param {Definition[]} tools @param {Record<string, string[]>} [denied] By agent. */
  function show(tools, denied = {}) {
    const wanted = new Map(tools.map(tool => [tool.name, JSON.stringify(tool)]))
    for (const [name, { text, unregister }] of shown) {
      if (wanted.get(name) === text) continue
      unregister?.()
      shown.delete(name)
    }
    for (const tool of tools) {
      if (!shown.has(tool.name)) shown.set(tool.name, { text: JSON.stringify(tool), tool: toolOf(tool) })
    }
    registerFreeNames()
    for (const agent of ctx.agents.list()) equip(agent, denied[agent.id])
  }

  /** @param {{ agent: any }} event */
  async function created({ agent }) {
    registerFreeNames()
    equip(agent)
    if (!child.responsive) return
    const equipped = child.call('created', { id: agent.id }).then(denied => equip(agent, denied))
    await within(
      equipped.catch(() => {}),
      PATIENCE_MS,
    )
  }

  ctx.on('agent/created', created)
  ctx.on('agent/disposed', (/** @type {{ agent: any }} */ { agent }) => void changes.delete(agent))
  ctx.effect(() => () => [...changes.keys()].forEach(undoChanges))

  /** @param {{ tools: Definition[], denied: Record<string, string[]> }} params */
  const tools = ({ tools, denied }) => show(tools, denied)
  return { show, methods: { tools } }
}
