// Facts about sessions: pushed for live ones as they change, read on request for stored ones.
const CHANGES = new Set(['session/title', 'permission/preset', 'sandbox/mode', 'working-directory/change'])
const SPEAKERS = new Set(['user', 'agent-message', 'model'])

/** @param {{ content: any[] }} message @returns {string[]} */
export const textsOf = message => message.content.filter(block => block.type === 'text').map(block => block.text)

/** @param {any} header */
const headerFacts = ({ id, cwd, parentSession, origin, createdAt }) => ({ id, cwd: cwd ?? '', parent: parentSession, origin, activeAt: createdAt })

/** @param {any} ctx @param {import('./child.js').Child} child */
export function directory(ctx, child) {
  const touched = new Set()
  /** How many prompts each agent has open. @type {WeakMap<any, number>} */
  const prompts = new WeakMap()

  /** @param {any} agent */
  function liveFacts(agent) {
    const { session } = agent
    if (ctx.agents.get(agent.id) !== agent) return headerFacts(session.header)
    return {
      ...headerFacts(session.header), live: true, status: agent.status, waiting: prompts.get(agent) > 0,
      title: ctx.get('sessionTitle')?.get(session)?.title ?? '', directory: ctx.get('workingDirectory')?.get(session),
      blank: agent.status === 'idle' && !ctx.get('sessionProjections').stateOf(session, 'turnBoundary')?.lastTurn,
      permission: ctx.get('permissionPresets')?.current(session), sandbox: ctx.get('sandboxPolicy')?.resolve({ session }).mode ?? null,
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
    if (agent && touched.add(agent).size === 1) setImmediate(flush)
  }
  for (const event of ['agent/created', 'agent/status', 'agent/disposed']) ctx.on(event, ({ agent }) => touch(agent), { prepend: true })
  ctx.on('session/event', (session, event) => { if (CHANGES.has(event.type)) touch(ctx.agents.get(session.id)) })
  ctx.on('domain/changed', ({ domain, value }) => {
    if (domain === 'workspace' && value?.archivedSessionIds) child.notify('archived', { ids: value.archivedSessionIds })
  })

  /** Read a log without waking its session. @template T @param {string} id @param {(log: any) => T} read */
  async function observe(id, read) {
    if (!ctx.get('sessionQuery')) throw Object.assign(new Error('sessionQuery'), { code: 'service/missing' })
    const log = await ctx.get('sessionQuery').observeSession(id, { projectionMode: 'none' })
    try {
      return read({ header: log.header, events: log.events, last: type => log.events.findLast(event => event.type === type)?.data })
    } finally {
      log[Symbol.dispose]()
    }
  }

  /** The web app's list has cached titles and permissions; elsewhere there are only headers, or nothing. */
  async function stored(signal) {
    const control = ctx.get('sessionController'), presets = ctx.get('permissionPresets')
    if (!control) return (await ctx.get('sessionQuery')?.listSessions(signal))?.map(({ header }) => headerFacts(header)) ?? null
    return (await control.list({}, signal)).items.map(({ sessionId, cwd, parentSessionId, origin, updatedAt, blank, projections }) => {
      const { title, permissions } = projections?.values ?? {}, permission = permissions?.currentValue
      const sandbox = presets?.names.includes(permission) ? presets.resolve(permission).sandbox : undefined
      return { id: sessionId, cwd: cwd ?? '', parent: parentSessionId, origin, activeAt: updatedAt, blank, title: title ?? undefined, permission, sandbox }
    })
  }

  const methods = {
    async list(_, signal) {
      const at = Date.now()
      return { at, sessions: await stored(signal), archived: ctx.get('workspaceRegistry')?.archivedSessionIds ?? null }
    },
    titles: async ({ ids }, signal) => (await ctx.get('sessionQuery').readTitleSnapshots(ids, signal))
      .map(({ sessionId, value }) => ({ id: sessionId, title: value?.title?.title ?? '' })),
    describe: async ({ id }) => ctx.get('sessionQuery') && await ctx.get('sessionPersistence')?.stat(id) && observe(id, ({ header, last }) => ({
      ...headerFacts(header), title: last('session/title')?.title ?? '', blank: !last('turn/start'),
      permission: last('permission/preset')?.preset, sandbox: last('sandbox/mode')?.mode,
    })),
    preset: ({ id }) => observe(id, ({ header, last }) => last('agent-preset/selected')?.agentPreset ?? header.agentPreset),
    transcript: ({ id, limit }) => observe(id, ({ events }) => {
      const found = []
      for (let index = events.length - 1; index >= 0 && found.length < limit; index--) {
        const { type, data, time, surfaceOp } = events[index]
        const message = type === 'user/message' ? data : type === 'assistant/message' && data.message
        if (message && surfaceOp === 'append' && SPEAKERS.has(message.source.kind) && textsOf(message).length) {
          found.push({ id: message.id, time, texts: textsOf(message), source: type === 'user/message' ? message.source : { kind: 'model' } })
        }
      }
      return found.reverse()
    }),
  }
  return {
    methods, flush, observe,
    touchAll: () => ctx.agents.list().forEach(touch),
    /** @param {any} agent @param {number} change */
    prompting(agent, change) {
      prompts.set(agent, (prompts.get(agent) ?? 0) + change)
      touch(agent)
    },
  }
}
