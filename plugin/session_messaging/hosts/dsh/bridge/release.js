// Everything that differs between DSH releases, or that DSH does not promise to plugins.
// It tests for features, never for version numbers.
import { dirname, isAbsolute, join } from 'node:path'

/** Cordis fiber states from this one on are disposed or unloading. */
const FIBER_GONE = 4

/** Sub-agents, and the `/side` chats of releases after 0.2.3-alpha.2. */
const DEPENDENT_ORIGINS = ['subagent', 'side']

/** The log events that move a session to another folder. The second replaces the first in 0.2.3. */
export const MOVE_EVENTS = ['working-directory/change', 'workspace-root/change']

/** What DSH's file tools emit before they change a file. The last comes with `apply_patch`, in 0.2.2. */
export const FILE_EVENTS = ['fs/write-intent', 'fs/edit-intent', 'fs/delete-intent']

/** @param {any} header A session's header, or its row in DSH's list. */
export const isDependent = header => DEPENDENT_ORIGINS.includes(header.origin)

/** Reading `ctx.root` throws in 0.2.3. @param {any} ctx */
const rootOf = ctx => ctx[Symbol.for('cordis.root')] ?? ctx.root

/** @param {any} ctx */
export const isQuitting = ctx => rootOf(ctx).fiber.state >= FIBER_GONE

/**
 * The agent is being stopped or unloaded, or DSH is quitting. `phase` is private, and there is no public twin.
 * @param {any} ctx @param {any} agent
 */
export function isEnding(ctx, agent) {
  const unloading = agent.ctx.fiber.state >= FIBER_GONE || isQuitting(ctx)
  return unloading || Boolean(agent.phase?.abort?.signal.aborted)
}

/** The agent is running, or is about to. @param {any} agent */
export const isAwake = agent => agent.status === 'running' || Boolean(agent.phase?.wakeRequested)

/** What `--patch` gave: the files' paths from 0.2.3, and before that their entries. @param {any} ctx */
export function overlaysOf({ profileContext }) {
  const paths = profileContext.overlayPaths
  return paths ? { overlay_files: paths } : { overlays: profileContext.overlays ?? [] }
}

/** The row of the patch file that mounted a plugin. @param {any} ctx */
export const ownRow = ctx => ctx.fiber.entry.options

/** A row's config with its `!!js` evaluated. From 0.2.3, `fiber.config` is as written. @param {any} entry */
export const evaluatedConfig = entry => entry.fiber?.effectiveConfig ?? entry.fiber?.config ?? entry.options.config

/** Whether a variable came from the .env of the folder that DSH started in. @param {any} ctx @param {string} name */
export const isFromProject = (ctx, name) => ctx.get('launchEnvironment')?.get(name)?.source === 'project-env'

/** Where DSH Desktop may keep its own CPython. @param {string} home */
export function desktopPythons(home) {
  const [, , app = '', runtime = ''] = process.argv
  const besideApp = join(dirname(app), 'runtime', 'primary-runtime')
  const roots = [runtime, besideApp, join(home, 'dsh-runtimes', 'dsh-primary-runtime')].filter(isAbsolute)
  return roots.flatMap(root => ['bin/python3', 'python.exe'].map(file => join(root, 'dependencies', 'python', file)))
}

/**
 * The reminder that a tool's result says was set or changed. The log names reminders only inside text.
 * @param {string} text
 */
export const reminderSetIn = text => (text[0] === '{' ? /"id":"(schedule-[\da-f-]{36})"/.exec(text)?.[1] : undefined)

/** The reminders that a message from DSH's scheduler is for. @param {string} text */
export const remindersIn = text => text.match(/schedule-[\da-f-]{36}/g) ?? []

/** @param {any} ctx @param {any} session */
export function hasHadTurn(ctx, session) {
  const boundary = ctx.agents.turnBoundaryOf
    ? ctx.agents.turnBoundaryOf(session)
    : ctx.get('sessionProjections')?.stateOf?.(session, 'turnBoundary')
  // With no way to tell, the session is listed.
  return boundary === undefined || Boolean(boundary.lastTurn)
}

/**
 * Set one agent's model. The public `selectModel` would change the user's default as well.
 * @param {any} ctx @param {any} agent @param {object} model
 */
export function selectModel(ctx, agent, model) {
  if (agent.model?.select) agent.model.select(model)
  else ctx.get('sessionController')?.agents.selectForNextRequest(agent, model)
}

/**
 * From 0.2.3 a session may write only in its working directory, and in the folders that it is given until it unloads.
 * Before that it may write in its whole workspace.
 * @param {any} agent @param {string} folder
 */
export function allowWrites(agent, folder) {
  agent.ctx.get('sandboxPolicy')?.registerWritableRoot?.(agent.session, folder)
}

/** The public way to DSH's private `effectivePolicy`. @param {any} ctx @param {any} session */
export function approvalPolicy(ctx, session) {
  const approval = ctx.get('approval')
  return approval && (approval.overrideOf(session) ?? approval.config?.policy ?? 'ask')
}

/**
 * A way to read a live session's events. The deprecated `eventAt` serves the profiles that have no `sessionQuery`.
 * @param {any} ctx @param {any} session @returns {Promise<(seq: number) => any>}
 */
export async function eventReader(ctx, session) {
  const query = ctx.get('sessionQuery')
  if (!query) return seq => session.eventAt(seq)
  const log = await query.observeSession(session.id, { projectionMode: 'none' })
  const { events } = log
  log[Symbol.dispose]()
  return seq => events[seq]
}

/**
 * The members of DSH that each capability calls. Of those joined by " or ", one is enough.
 * @param {any} ctx @returns {Record<string, string[]>}
 */
function needs(ctx) {
  const web = Boolean(ctx.get('sessionController'))
  return {
    deliver: [
      'root.fiber.state',
      'agents.withoutInitiator',
      'sessions.flush',
      'sandboxPolicy.resolve',
      'permissionPresets.current',
      'agent.status',
      'agent.steer',
      'agent.followup',
      'agent.inject',
      'agent.inbox.nextStep',
      'agent.inbox.nextTurn',
      'agent.inbox.remove',
      'agent.ctx.fiber.state',
      'agent.session.seq',
      ctx.get('sessionQuery') ? 'sessionQuery.observeSession' : 'agent.session.eventAt',
    ],
    resume: [web ? 'sessionController.resolveAgent' : 'agents.resume'],
    create: [
      web ? 'sessionController.create' : 'agents.create',
      ...(web ? ['agent.model.select or sessionController.agents.selectForNextRequest'] : []),
      'agent.session.append',
      'agent.session.requestHeader',
      'agentDefaultModel.currentSelection',
      'agentPresets.composedPreset',
      'approval.overrideOf',
      'permissionPresets.names',
      'permissionPresets.set',
      'sessionPersistence.stat',
      'sessionTitle.rename',
      'workingDirectory.set',
      'workspaceRegistry.create',
      'workspaceRegistry.list',
    ],
    interrupt: ['agent.cancel', 'jobs.list', 'jobs.kill'],
    models: ['llm.listProviders', 'llm.listModels'],
    run: ['subprocess.resolveExecutable', 'subprocess.spawn', 'sandbox.confine'],
    list: [
      web ? 'sessionController.list' : 'sessionQuery.listSessions',
      'permissionPresets.names',
      'permissionPresets.resolve',
      'sessionQuery.readTitleSnapshots',
    ],
    read: ['sessionQuery.observeSession', 'sessionPersistence.stat'],
    archive: ['workspaceRegistry.archiveSession', 'workspaceRegistry.delete', 'workspaceRegistry.list'],
    ask: ['userQuestions.ask'],
    configure: ['configEditor.entries', 'configEditor.edit'],
  }
}

/**
 * A service that this profile does not have is no fault of the release. Neither is an agent that is not there yet.
 * @param {any} ctx @param {any} agent @param {string} path Such as `sessions.flush`.
 */
function isMissing(ctx, agent, path) {
  const [name, ...members] = path.split('.')
  try {
    if (name === 'root') return rootOf(ctx).fiber.state === undefined
    const owner = name === 'agent' ? agent : ctx.get(name)
    return owner !== undefined && members.reduce((value, member) => value[member], owner) === undefined
  } catch {
    return true
  }
}

/**
 * What this release lacks, by capability.
 * @param {any} ctx @param {any} [agent] Any agent, once there is one. @returns {Record<string, string[]>}
 */
export function findMissing(ctx, agent) {
  /** @param {string} need */
  const unmet = need => need.split(' or ').every(path => isMissing(ctx, agent, path))
  return Object.fromEntries(Object.entries(needs(ctx)).map(([capability, all]) => [capability, all.filter(unmet)]))
}
