// Resume, create and archive sessions: through the web app's controller where there is one, else on bare agents.
import { approvalPolicy, selectModel } from './release.js'

/** @typedef {{ permission?: string, sandbox?: string, approval?: string }} Permissions */
/** @typedef {Permissions & { agentPreset?: string, model?: object }} Settings */

/** The model that a request used, without an effort that only the adapter chose. @param {any} [header] */
function modelOf(header) {
  if (!header) return undefined
  const { provider, model, reasoningEffort } = header.config
  const chosen = reasoningEffort !== undefined && !header.adapterDefaults?.reasoningEffort
  return chosen ? { provider, model, reasoningEffort } : { provider, model }
}

/** @param {any} ctx @param {ReturnType<typeof import('./sessions.js').directory>} sessions */
export function lifecycle(ctx, sessions) {
  /** Bare agents that we hold. @type {Map<string, { dispose(): Promise<void> }>} */
  const borrowed = new Map()
  const defaultModel = () => ctx.get('agentDefaultModel')?.currentSelection()

  /**
   * So that DSH does not take the work for that of the agent whose tool call led to it.
   * @param {(params: any) => unknown} work
   */
  const withoutInitiator = work => (/** @type {unknown} */ params) => ctx.agents.withoutInitiator(() => work(params))

  /** @param {any} handle */
  function borrow(handle) {
    borrowed.set(handle.agent.id, handle)
    return handle.agent
  }

  /** @param {string} id @param {object} [model] */
  async function resume(id, model) {
    const control = ctx.get('sessionController')
    if (control) {
      const { agent, error } = await control.resolveAgent(id)
      if (error) throw error
      return agent
    }
    const lastModel = () => sessions.observe(id, ({ last }) => modelOf(last('request/header')?.header))
    const agentOptions = model ?? (await lastModel()) ?? defaultModel()
    return ctx.agents.get(id) ?? borrow(await ctx.agents.resume({ resumeSessionId: id, agentOptions }))
  }

  /** @param {any} session @param {Permissions} permissions */
  function setPermissions(session, { permission, sandbox, approval }) {
    const presets = ctx.get('permissionPresets')
    if (presets?.names.includes(permission)) return presets.set(session, permission)
    // Its sandbox alone, without the review that goes with it, would be full access.
    if (permission === 'auto') throw new Error(`permission preset ${permission}`)
    if (sandbox) session.append('sandbox/mode', { mode: sandbox })
    if (sandbox && approval) session.append('approval/policy', { policy: approval })
  }

  /**
   * From 0.2.3 the sandbox moves too, so a link that has taken the folder's place since it was checked is not followed.
   * @param {any} agent @param {string} folder
   */
  async function enter(agent, folder) {
    const directories = ctx.get('workingDirectory')
    if (!directories || (await directories.set(agent, folder)) === folder) return
    await directories.set(agent, agent.session.header.cwd)
    throw new Error(`ELOOP ${folder}`)
  }

  /**
   * Safe to repeat after a crash at any point.
   * @param {{ id: string, title: string, cwd: string, folder: string, settings: Settings }} params
   */
  async function create({ id, title, cwd, folder, settings }) {
    const { agentPreset, model } = settings
    const control = ctx.get('sessionController')
    const workspace = await ctx.get('workspaceRegistry')?.create(cwd)
    const exists = ctx.agents.get(id) ?? (await ctx.get('sessionPersistence')?.stat(id))
    const bareCwd = ctx.get('workingDirectory') ? cwd : folder || cwd
    if (!exists) {
      if (control) await control.create({ sessionId: id, workspaceId: workspace.id, agentPreset })
      else borrow(await ctx.agents.create({ sessionId: id, meta: { cwd: bareCwd }, agentOptions: model }))
    }
    const agent = await resume(id, model)
    if (workspace && !workspace.sessionIds.includes(id)) await workspace.attachSession(id)
    ctx.get('sessionTitle')?.rename(agent.session, title)
    setPermissions(agent.session, settings)
    if (folder) await enter(agent, folder)
    if (model) selectModel(ctx, agent, model)
    await ctx.sessions.flush(agent.session)
  }

  /** Not while it has jobs or sub-agents, which would end with it. @param {{ id: string }} params */
  async function release({ id }) {
    /** @type {{ kind: string }[]} */
    const work = await ctx.waterfall('workspace/session-activity', { sessionId: id }, async () => [])
    const busy = ctx.agents.get(id)?.status !== 'idle' || work.some(({ kind }) => kind !== 'schedule')
    const handle = borrowed.get(id)
    if (busy || !handle) return
    borrowed.delete(id)
    await handle.dispose()
  }

  /** @param {{ id: string }} params @returns {Settings} */
  function settings({ id }) {
    const agent = ctx.agents.get(id)
    const { session } = agent
    return {
      agentPreset: ctx.get('agentPresets')?.composedPreset(agent.ctx),
      model: modelOf(session.requestHeader()) ?? defaultModel(),
      permission: ctx.get('permissionPresets')?.current(session),
      sandbox: ctx.get('sandboxPolicy')?.resolve({ session }).mode,
      approval: approvalPolicy(ctx, session),
    }
  }

  /** As in DSH's own model menu, a provider that cannot list its models is left out. */
  async function models() {
    const llm = ctx.get('llm')
    const lists = await Promise.allSettled(llm.listProviders().map((/** @type {any} */ { id }) => llm.listModels(id)))
    const found = lists.flatMap(list => (list.status === 'fulfilled' ? list.value : []))
    return found.map(({ provider, id }) => ({ provider, model: id }))
  }

  /** @returns {{ id: string, path: string }[] | undefined} */
  const registered = () => ctx.get('workspaceRegistry')?.list()

  /** @param {{ path: string }} params */
  async function forgetWorkspace({ path }) {
    const workspace = registered()?.find(each => each.path === path)
    if (workspace) await ctx.get('workspaceRegistry').delete(workspace.id)
  }

  const methods = {
    resume: withoutInitiator(async ({ id }) => void (await resume(id))),
    create: withoutInitiator(create),
    archive: withoutInitiator(({ id }) => ctx.get('workspaceRegistry').archiveSession(id, { stopActivity: true })),
    workspaces: () => registered()?.map(workspace => workspace.path),
    release,
    settings,
    models,
    forgetWorkspace,
  }
  return { methods, borrowed }
}
