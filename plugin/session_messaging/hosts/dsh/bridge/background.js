// The work of each session beside its turns: background jobs and sub-agents, and when any of it last did something.
import { isDependent } from './release.js'

/** @typedef {{ startedAt: number, stop: () => void }} Piece */

/** The log events that show a model or a tool at work. */
const SIGNS_OF_LIFE = new Set(['turn/start', 'assistant/message', 'tool/result', 'tool/ptc-dispatch'])

/** @param {any} ctx */
export function background(ctx) {
  /** For each session, its running sub-agents. @type {WeakMap<object, Map<string, Piece>>} */
  const subagents = new WeakMap()
  /** For each session, the work that outlived a turn, by that turn's end. @type {WeakMap<object, Map<number, number[]>>} */
  const outlived = new WeakMap()
  /** When each session, or a sub-agent of its, last showed a sign of life. @type {WeakMap<object, number>} */
  const active = new WeakMap()
  /** The undo of each agent's listeners, which would otherwise outlast this plugin. @type {Map<object, () => void>} */
  const watched = new Map()

  /** Only the agent's own scope tells whose sub-agent an event is about. @param {any} agent */
  function watch(agent) {
    if (isDependent(agent.session.header) || watched.has(agent)) return
    /** @type {Map<string, Piece>} */
    const running = new Map()
    subagents.set(agent.session, running)
    /** @param {{ runId: string, id: string }} run */
    function started({ runId, id }) {
      running.set(runId, { startedAt: Date.now(), stop: () => ctx.agents.get(id)?.cancel({ kind: 'parent' }) })
    }
    const listeners = [
      agent.ctx.on('subagent/start', started),
      agent.ctx.on('subagent/end', (/** @type {any} */ { runId }) => void running.delete(runId)),
    ]
    watched.set(agent, () => {
      for (const undo of listeners) undo()
    })
  }

  /** @param {any} session @returns {Piece[]} */
  function running(session) {
    /** @type {{ id: string, owner?: string, status: string, startedAt: number }[]} */
    const jobs = ctx.get('jobs')?.list?.(session.id) ?? []
    const own = jobs.filter(job => job.owner === session.id && ['running', 'stopping'].includes(job.status))
    const pieces = own.map(({ id, startedAt }) => ({ startedAt, stop: () => ctx.get('jobs').kill(id, session.id) }))
    return [...pieces, ...(subagents.get(session)?.values() ?? [])]
  }

  /** @param {any} session @param {number} time */
  function noteLife(session, time) {
    active.set(session, time)
    const parent = isDependent(session.header) && ctx.agents.get(session.header.parentSession)?.session
    if (parent) noteLife(parent, time)
  }

  for (const agent of ctx.agents.list()) watch(agent)
  ctx.on('agent/created', (/** @type {any} */ { agent }) => watch(agent), { prepend: true })
  ctx.on('agent/disposed', (/** @type {any} */ { agent }) => void watched.delete(agent))
  ctx.effect(() => () => {
    for (const undo of watched.values()) undo()
  })
  ctx.on('session/event', (/** @type {any} */ session, /** @type {any} */ event) => {
    if (SIGNS_OF_LIFE.has(event.type)) noteLife(session, event.time)
    const started = event.type === 'turn/end' ? running(session).map(piece => piece.startedAt) : []
    if (started.length) outlived.set(session, (outlived.get(session) ?? new Map()).set(event.seq, started))
  })

  return {
    /**
     * When each piece of work that outlived a turn started.
     * @param {any} session @param {number} seq The end of that turn. @returns {number[]}
     */
    outlived: (session, seq) => outlived.get(session)?.get(seq) ?? [],

    /** End the work that was started since then. @param {any} session @param {number} since */
    stop(session, since) {
      for (const piece of running(session)) if (piece.startedAt >= since) piece.stop()
    },

    /** @param {any} [session] */
    lastActive: session => active.get(session) ?? 0,
  }
}
