// The background jobs and sub-agents of each session, as they were when each of its turns ended.
import { isDependent } from './release.js'

/** @param {any} ctx */
export function background(ctx) {
  /** For each session, when each of its running sub-agents started. @type {WeakMap<object, Map<string, number>>} */
  const subagents = new WeakMap()
  /** For each session, the work that outlived a turn, by that turn's end. @type {WeakMap<object, Map<number, number[]>>} */
  const outlived = new WeakMap()
  /** The undo of each agent's listeners, which would otherwise outlast this plugin. @type {Map<object, () => void>} */
  const watched = new Map()

  /** Only the agent's own scope tells whose sub-agent an event is about. @param {any} agent */
  function watch(agent) {
    if (isDependent(agent.session.header) || watched.has(agent)) return
    /** @type {Map<string, number>} */
    const running = new Map()
    subagents.set(agent.session, running)
    const listeners = [
      agent.ctx.on('subagent/start', (/** @type {any} */ { runId }) => void running.set(runId, Date.now())),
      agent.ctx.on('subagent/end', (/** @type {any} */ { runId }) => void running.delete(runId)),
    ]
    watched.set(agent, () => {
      for (const undo of listeners) undo()
    })
  }

  /** @param {any} session @returns {number[]} When each piece of work that is running started. */
  function running(session) {
    /** @type {{ owner?: string, status: string, startedAt: number }[]} */
    const jobs = ctx.get('jobs')?.list?.(session.id) ?? []
    const own = jobs.filter(job => job.owner === session.id && ['running', 'stopping'].includes(job.status))
    return [...own.map(job => job.startedAt), ...(subagents.get(session)?.values() ?? [])]
  }

  for (const agent of ctx.agents.list()) watch(agent)
  ctx.on('agent/created', (/** @type {any} */ { agent }) => watch(agent), { prepend: true })
  ctx.on('agent/disposed', (/** @type {any} */ { agent }) => void watched.delete(agent))
  ctx.effect(() => () => {
    for (const undo of watched.values()) undo()
  })
  ctx.on('session/event', (/** @type {any} */ session, /** @type {any} */ event) => {
    const started = event.type === 'turn/end' ? running(session) : []
    if (started.length) outlived.set(session, (outlived.get(session) ?? new Map()).set(event.seq, started))
  })

  /**
   * When each piece of work that outlived a turn started.
   * @param {any} session @param {number} seq The end of that turn. @returns {number[]}
   */
  return (session, seq) => outlived.get(session)?.get(seq) ?? []
}
