// Facts about sessions: pushed for live ones as they change, read on request for stored ones.
import { hasHadTurn, isDependent, MOVE_EVENTS } from './release.js'

/** @typedef {{ header: any, events: any[], last: (type: string) => any }} Log */

const CHANGES = new Set(['session/title', 'permission/preset', 'sandbox/mode', ...MOVE_EVENTS])
const SPEAKERS = new Set(['user', 'agent-message', 'model'])

/** @param {{ content: any[] }} message @returns {string[]} */
export const textsOf = message => message.content.filter(block => block.type === 'text').map(block => block.text)

/** @param {any} header */
const headerFacts = header => ({
  id: header.id,
  cwd: header.cwd ?? '',
  parent: header.parentSession,
  dependent: isDependent(header),
  activeAt: header.createdAt,
})

/** @param {Log} log */
const loggedFacts = ({ header, last }) => ({
  ...headerFacts(header),
  title: last('session/title')?.title ?? '',
  blank: !last('turn/start'),
  permission: last('permission/preset')?.preset,
  sandbox: last('sandbox/mode')?.mode,
})

/** What was said, oldest first. @param {any[]} events @param {number} limit */
function lastMessages(events, limit) {
  const found = []
  for (let index = events.length - 1; index >= 0 && found.length < limit; index--) {
    const { type, data, time, surfaceOp } = events[index]
    const message = type === 'assistant/message' ? data.message : type === 'user/message' && data
    if (message && surfaceOp === 'append' && SPEAKERS.has(message.source.kind) && textsOf(message).length) {
      const source = type === 'user/message' ? message.source : { kind: 'model' }
      const calls = message.content.some((/** @type {any} */ block) => block.type === 'tool-call')
      found.push({ id: message.id, time, texts: textsOf(message), source, calls })
    }
  }
  return found.reverse()
}

/** @param {any} ctx @param {import('./child.js').Child} child */
export function directory(ctx, child) {
  const touched = new Set()
  /** The prompts that each agent has open. @type {WeakMap<any, Set<{ text: string }>>} */
  const prompts = new WeakMap()

  /** It must not throw on a release that lacks something, or nothing would work there. @param {any} agent */
  function liveFacts(agent) {
    const { session } = agent
    if (ctx.agents.get(agent.id) !== agent) return headerFacts(session.header)
    return {
      ...headerFacts(session.header),
      live: true,
      status: agent.status ?? 'idle',
      questions: [...(prompts.get(agent) ?? [])].map(prompt => prompt.text),
      title: ctx.get('sessionTitle')?.get?.(session)?.title ?? '',
      directory: ctx.get('workingDirectory')?.get?.(session),
      blank: agent.status === 'idle' && !hasHadTurn(ctx, session),
      permission: ctx.get('permissionPresets')?.current?.(session),
      sandbox: ctx.get('sandboxPolicy')?.resolve?.({ session }).mode ?? null,
    }
  }

  function flush() {
    if (!touched.size) return
    const agents = [...touched]
    touched.clear()
    if (!child.stopped) child.notify('sessions', { sessions: agents.map(liveFacts) })
  }

  /** @param {any} [agent] */
  function touch(agent) {
    if (!agent) return
    if (!touched.size) setImmediate(flush)
    touched.add(agent)
  }

  for (const event of ['agent/created', 'agent/status', 'agent/disposed']) {
    ctx.on(event, (/** @type {any} */ { agent }) => touch(agent), { prepend: true })
  }
  ctx.on('session/event', (/** @type {any} */ session, /** @type {any} */ event) => {
    if (CHANGES.has(event.type)) touch(ctx.agents.get(session.id))
  })
  ctx.on('domain/changed', (/** @type {any} */ { domain, value }) => {
    if (domain === 'workspace' && value?.archivedSessionIds) child.notify('archived', { ids: value.archivedSessionIds })
  })

  /** Read a log without waking its session. @template T @param {string} id @param {(log: Log) => T} read */
  async function observe(id, read) {
    if (!ctx.get('sessionQuery')) throw Object.assign(new Error('sessionQuery'), { code: 'service/missing' })
    const log = await ctx.get('sessionQuery').observeSession(id, { projectionMode: 'none' })
    try {
      /** @type {any[]} */
      const events = log.events
      return read({ header: log.header, events, last: type => events.findLast(event => event.type === type)?.data })
    } finally {
      log[Symbol.dispose]()
    }
  }

  /** A row of the web app's list, which has a cached title and permissions. @param {any} row */
  function listedFacts(row) {
    const presets = ctx.get('permissionPresets')
    const { title, permissions } = row.projections?.values ?? {}
    const permission = permissions?.currentValue
    return {
      id: row.sessionId,
      cwd: row.cwd ?? '',
      parent: row.parentSessionId,
      dependent: isDependent(row),
      activeAt: row.updatedAt,
      blank: row.blank,
      title: title ?? undefined,
      permission,
      sandbox: presets?.names.includes(permission) ? presets.resolve(permission).sandbox : undefined,
    }
  }

  /** Without the web app there are only headers, or nothing. @param {AbortSignal} signal */
  async function stored(signal) {
    const control = ctx.get('sessionController')
    if (control) return (await control.list({}, signal)).items.map(listedFacts)
    /** @type {{ header: any }[] | undefined} */
    const records = await ctx.get('sessionQuery')?.listSessions(signal)
    return records?.map(({ header }) => headerFacts(header)) ?? null
  }

  /** @type {import('./wire.js').Methods} */
  const methods = {
    async list(_, signal) {
      const at = Date.now()
      return { at, sessions: await stored(signal), archived: ctx.get('workspaceRegistry')?.archivedSessionIds ?? null }
    },
    async titles({ ids }, signal) {
      /** @type {any[]} */
      const snapshots = await ctx.get('sessionQuery').readTitleSnapshots(ids, signal)
      return snapshots.map(({ sessionId, value }) => ({ id: sessionId, title: value?.title?.title ?? '' }))
    },
    async describe({ id }) {
      const exists = ctx.get('sessionQuery') && (await ctx.get('sessionPersistence')?.stat(id))
      return exists ? observe(id, loggedFacts) : null
    },
    preset: ({ id }) => observe(id, log => log.last('agent-preset/selected')?.agentPreset ?? log.header.agentPreset),
    transcript: ({ id, limit }) => observe(id, log => lastMessages(log.events, limit)),
  }

  return {
    methods,
    flush,
    observe,
    touchAll: () => ctx.agents.list().forEach(touch),
    /** The agent has asked a person. @param {any} agent @param {string} text @returns {() => void} The undo. */
    prompting(agent, text) {
      const [open, prompt] = [prompts.get(agent) ?? new Set(), { text }]
      prompts.set(agent, open.add(prompt))
      touch(agent)
      return () => {
        open.delete(prompt)
        touch(agent)
      }
    },
  }
}
