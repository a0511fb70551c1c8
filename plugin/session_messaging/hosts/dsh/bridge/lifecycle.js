// Resume, create and archive sessions: through the web app's controller where there is one, else on bare agents.

/** The model that a request used, without an effort that only the adapter chose. @param {any} [header] */
function modelOf(header) {
  if (!header) return undefined
  const { provider, model, reasoningEffort } = header.config
  return reasoningEffort === undefined || header.adapterDefaults?.reasoningEffort ? { provider, model } : { provider, model, reasoningEffort }
}

/** @param {any} ctx @param {ReturnType<import('./sessions.js').directory>} sessions */
export function lifecycle(ctx, sessions) {
  /** Bare agents that we hold. @type {Map<string, { dispose(): Promise<void> }>} */
  const borrowed = new Map()
  const apart = work => params => ctx.agents.withoutInitiator(() => work(params))
  const borrow = handle => borrowed.set(handle.agent.id, handle) && handle.agent
  const defaultModel = () => ctx.get('agentDefaultModel')?.currentSelection()

  /** @param {string} id @param {object} [model] */
  async function resume(id, model) {
    const control = ctx.get('sessionController')
    if (!control) {
      const agentOptions = model ?? await sessions.observe(id, ({ last }) => modelOf(last('request/header')?.header)) ?? defaultModel()
      return ctx.agents.get(id) ?? borrow(await ctx.agents.resume({ resumeSessionId: id, agentOptions }))
    }
    const { agent, error } = await control.resolveAgent(id)
    if (error) throw error
    return agent
  }

  /** Safe to repeat after a crash at any point. */
  async function create({ id, title, cwd, settings: { agentPreset, model, permission, sandbox, approval } }) {
    const control = ctx.get('sessionController'), registry = ctx.get('workspaceRegistry'), presets = ctx.get('permissionPresets')
    const workspace = await registry?.create(cwd)
    if (!ctx.agents.get(id) && !await ctx.get('sessionPersistence')?.stat(id)) {
      if (control) await control.create({ sessionId: id, workspaceId: workspace.id, agentPreset })
      else borrow(await ctx.agents.create({ sessionId: id, meta: { cwd }, agentOptions: model }))
    }
    const agent = await resume(id, model), { session } = agent
    if (workspace && !workspace.sessionIds.includes(id)) await workspace.attachSession(id)
    ctx.get('sessionTitle')?.rename(session, title)
    if (presets?.names.includes(permission)) presets.set(session, permission)
    else if (permission === 'auto') throw new Error(`permission preset ${permission}`)
    else if (sandbox) {
      session.append('sandbox/mode', { mode: sandbox })
      if (approval) session.append('approval/policy', { policy: approval })
    }
    if (model) control?.agents.selectForNextRequest(agent, model) // `selectModel` would change the user's default.
    await ctx.sessions.flush(session)
  }

  const methods = {
    resume: apart(async ({ id }) => void await resume(id)),
    create: apart(create),
    /** Not while it has jobs or sub-agents, which would end with it. */
    async release({ id }) {
      const handle = borrowed.get(id), work = await ctx.waterfall('workspace/session-activity', { sessionId: id }, async () => [])
      return work.every(({ kind }) => kind === 'schedule') && ctx.agents.get(id)?.status === 'idle' && borrowed.delete(id) && handle.dispose()
    },
    settings({ id }) {
      const agent = ctx.agents.get(id), { session } = agent, approvals = ctx.get('approval')
      return {
        agentPreset: ctx.get('agentPresets')?.composedPreset(agent.ctx), model: modelOf(session.requestHeader()) ?? defaultModel(),
        permission: ctx.get('permissionPresets')?.current(session),
        sandbox: ctx.get('sandboxPolicy')?.resolve({ session }).mode, approval: approvals?.effectivePolicy(session),
      }
    },
    workspaces: () => ctx.get('workspaceRegistry')?.list().map(workspace => workspace.path),
    async forgetWorkspace({ path }) {
      const registry = ctx.get('workspaceRegistry')
      await registry.delete(registry.list().find(workspace => workspace.path === path).id)
    },
    archive: apart(({ id }) => ctx.get('workspaceRegistry').archiveSession(id, { stopActivity: true })),
  }
  return { methods, borrowed }
}
