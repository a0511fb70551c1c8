// A live session's inbox and log. Python folds the log; here it is only cut down to what that needs.
import { manifest } from './manifest.js'
import { textsOf } from './sessions.js'

/** Cordis fiber states from this one on are disposed or unloading. */
const GONE = 4
const HAND = { steer: 'steer', queue: 'followup', context: 'inject' }

/** @param {any} message @returns {string | null} Its id, if it is ours. */
const ours = message => message.source.plugin === manifest.plugin ? message.id : null

/** @param {any} session @param {number} seq @param {string} type @returns {any} The latest before `seq`, or else its turn's start. */
function latest(session, seq, type) {
  while (seq-- > 0) {
    const event = session.eventAt(seq)
    if (event.type === 'turn/start' || event.type === type && textsOf(event.data.message).length) return event
  }
}

/** For each type of event that matters, its fields that do. @type {Record<string, (data: any, session: any, seq: number) => any>} */
const TRIM = {
  'agent/inbox/spliced': ({ target, start, removedCount: removed = 0, inserted, outcome }) => ({
    target, start, removed, inserted: inserted.map(ours), canceled: !!outcome, text: removed ? inserted.flatMap(textsOf).join('') : '',
  }),
  'user/message': data => data.source.form !== 'snapshot' && { id: ours(data), source: data.source.kind },
  'tool/result': ({ meta }) => meta?.carries && { carries: meta.carries },
  'step/start': ({ step }) => ({ step }),
  'turn/end'({ reason }, session, seq) {
    const { message } = latest(session, seq, 'assistant/message')?.data ?? {}
    return { reason: reason.kind, cause: reason.reason?.kind ?? null, text: message ? textsOf(message).join('') : '' }
  },
  'session/end-seed': () => ({}),
}

/** @param {any} ctx @param {import('./child.js').Child} child @param {{ borrowed: Map<string, unknown> }} lifecycle */
export function inboxes(ctx, child, { borrowed }) {
  const logged = new Set()
  let putting = false
  const tell = () => { for (const id of logged) logged.delete(id) && child.notify('logged', { id }) }
  ctx.on('session/event', (session, { type, data }) => {
    const news = type === 'agent/inbox/spliced' ? data.outcome && !putting
      : type === 'turn/end' || (type === 'user/message' || type === 'tool/result') && TRIM[type](data)
    if (news && session.header.origin !== 'subagent' && logged.add(session.id).size === 1) setImmediate(tell)
  })

  /** The agent, unless it is being stopped or unloaded: its log would mislead, and a steer would undo a Stop. */
  function steady(id) {
    const agent = ctx.agents.get(id)
    if (agent && agent.ctx.fiber.state < GONE && ctx.root.fiber.state < GONE && !agent.phase?.abort?.signal.aborted) return agent
  }
  const awake = agent => agent.status === 'running' || !!agent.phase?.wakeRequested

  return {
    /** Only what is on disk is reported, so that Python never counts as read what a crash could take back. */
    async read({ id, seq }) {
      const agent = steady(id)
      if (!agent) return null
      const { session, inbox } = agent, events = []
      // A log that was never read is read from its last turn on, unless a fork only inherited that.
      for (let at = seq ?? Math.max(latest(session, session.seq)?.seq ?? 0, session.inheritedEventCount); at < session.seq; at++) {
        const { type, time, data, surfaceOp = 'append' } = session.eventAt(at), fields = surfaceOp === 'append' && TRIM[type]?.(data, session, at)
        if (fields) events.push({ type, time, ...fields })
      }
      const pending = { 'next-step': inbox.nextStep.map(ours), 'next-turn': inbox.nextTurn.map(ours) }
      const log = { seq: session.seq, events, inbox: pending, awake: awake(agent), borrowed: borrowed.has(id) }
      await ctx.sessions.flush(session)
      return log
    },

    /** All in one tick, and only if no turn has begun or ended since Python last read. */
    put({ id, expected, items, withdraw }) {
      const agent = steady(id)
      if (!agent || awake(agent) !== expected.awake) return false
      const { session, inbox } = agent
      for (let at = expected.seq; at < session.seq; at++) if (session.eventAt(at).type === 'turn/end') return false
      // One that is moved keeps a person's edit, and is left out if a turn or a person has taken it meanwhile.
      const current = ({ message, moved }) => moved ? [...inbox.nextStep, ...inbox.nextTurn].find(({ id }) => id === message.id) : message
      const handed = items.map(item => ({ ...item, message: current(item) })).filter(({ message }) => message)
      putting = true
      try {
        for (const key of [...withdraw, ...handed.filter(({ moved }) => moved).map(({ message }) => message.id)]) inbox.remove(key)
        ctx.agents.withoutInitiator(() => handed.forEach(({ delivery, message }) => agent[HAND[delivery]](message)))
      } finally {
        putting = false
      }
      return true
    },
  }
}
