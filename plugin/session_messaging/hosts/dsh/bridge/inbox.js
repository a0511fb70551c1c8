// A live session's inbox and log. Python folds the log; here it is only cut down to what that needs.
import { background } from './background.js'
import { manifest } from './manifest.js'
import { eventReader, isAwake, isDependent, isEnding, reminderSetIn, remindersIn } from './release.js'
import { textsOf } from './sessions.js'

/** @typedef {(seq: number) => any} EventAt */
/** @typedef {{ delivery: 'steer' | 'queue' | 'context', message: any, moved: boolean }} Item */

/** The agent's method for each kind of delivery. */
const METHODS = { steer: 'steer', queue: 'followup', context: 'inject' }

/** @param {any} message @returns {string | null} Its id, if it is ours. */
const ours = message => (message.source.plugin === manifest.plugin ? message.id : null)

/** Where the last turn before `seq` starts. @param {EventAt} eventAt @param {number} seq */
function turnStart(eventAt, seq) {
  for (let at = seq - 1; at > 0; at--) if (eventAt(at).type === 'turn/start') return at
  return 0
}

/** The agent's last words in the turn that ends at `seq`. @param {EventAt} eventAt @param {number} seq */
function lastWords(eventAt, seq) {
  for (let at = seq - 1; at >= 0 && eventAt(at).type !== 'turn/start'; at--) {
    const { type, data } = eventAt(at)
    if (type === 'assistant/message' && textsOf(data.message).length) return textsOf(data.message).join('')
  }
  return ''
}

/** The reminders or the goal that a message is for. @param {any} message @returns {string[]} */
function followUpsOf(message) {
  if (message.source.kind === 'schedule') return remindersIn(textsOf(message).join(''))
  return message.source.goalId ? [message.source.goalId] : []
}

/** @param {string[] | undefined} carries @param {{ content: any[] }} result */
function resultFields(carries, result) {
  const reminder = reminderSetIn(result.content?.[0]?.text ?? '')
  return Boolean(carries || reminder) && { carries: carries ?? [], reminder: reminder ?? null }
}

/**
 * For each type of event that matters, its fields that do.
 * @type {Record<string, (data: any, leftBehind: () => object) => object | false | undefined>}
 */
const TRIM = {
  'agent/inbox/spliced': ({ target, start, removedCount = 0, inserted, outcome }) => ({
    target,
    start,
    removed: removedCount,
    inserted: inserted.map(ours),
    canceled: Boolean(outcome),
    text: removedCount ? inserted.flatMap(textsOf).join('') : '',
  }),
  'user/message': data =>
    data.source.form !== 'snapshot' && { id: ours(data), source: data.source.kind, followUps: followUpsOf(data) },
  'tool/result': ({ meta, message }) => resultFields(meta?.carries, message),
  'tool/ptc-dispatch': data => resultFields(undefined, data),
  'goal/change': ({ operation, goal }) => operation === 'create' && { goal: goal.id },
  'assistant/message': ({ usage }) => usage && { usage },
  'step/start': ({ step }) => ({ step }),
  'turn/end': ({ reason }, leftBehind) => ({
    reason: reason.kind,
    cause: reason.reason?.kind ?? null,
    error: reason.error?.code ?? null,
    ...leftBehind(),
  }),
  'session/end-seed': () => ({}),
}

/**
 * @param {EventAt} eventAt @param {number} start @param {number} end
 * @param {(seq: number) => number[]} outlived The work that outlived the turn that ends there.
 */
function trimmedEvents(eventAt, start, end, outlived) {
  const events = []
  for (let at = start; at < end; at++) {
    const { type, time, data, surfaceOp = 'append' } = eventAt(at)
    const fields =
      surfaceOp === 'append' && TRIM[type]?.(data, () => ({ text: lastWords(eventAt, at), background: outlived(at) }))
    if (fields) events.push({ type, time, ...fields })
  }
  return events
}

/** @param {any} ctx @param {import('./child.js').Child} child @param {{ borrowed: Map<string, unknown> }} lifecycle */
export function inboxes(ctx, child, { borrowed }) {
  /** The sessions whose logs have news that Python has not been told of. @type {Set<string>} */
  const logged = new Set()
  /** Where each session's latest turn ended. @type {WeakMap<object, number>} */
  const turnEnds = new WeakMap()
  /** Where a person last wrote in each session. @type {WeakMap<object, number>} */
  const prompts = new WeakMap()
  const work = background(ctx)
  let putting = false

  function tell() {
    for (const id of logged) child.notify('logged', { id })
    logged.clear()
  }

  /** @param {{ type: string, data: any }} event */
  function isNews({ type, data }) {
    if (type === 'agent/inbox/spliced') return Boolean(data.outcome) && !putting
    if (['user/message', 'tool/result', 'tool/ptc-dispatch'].includes(type))
      return Boolean(TRIM[type](data, () => ({})))
    return type === 'turn/end'
  }

  ctx.on('session/event', (/** @type {any} */ session, /** @type {any} */ event) => {
    if (event.type === 'turn/end') turnEnds.set(session, event.seq)
    if (event.type === 'user/message' && event.data.source.kind === 'user') prompts.set(session, event.seq)
    if (!isNews(event) || isDependent(session.header)) return
    if (!logged.size) setImmediate(tell)
    logged.add(session.id)
  })

  /**
   * The agent, unless it is being stopped or unloaded: its log would mislead, and a steer would undo a Stop.
   * @param {string} id
   */
  function steady(id) {
    const agent = ctx.agents.get(id)
    return agent && !isEnding(ctx, agent) ? agent : undefined
  }

  return {
    /**
     * Only what is on disk is reported, so that Python never counts as read what a crash could take back.
     * @param {{ id: string, seq: number | null }} params
     */
    async read({ id, seq }) {
      const agent = steady(id)
      if (!agent) return null
      const { session, inbox } = agent
      const pending = { 'next-step': inbox.nextStep.map(ours), 'next-turn': inbox.nextTurn.map(ours) }
      const now = { seq: session.seq, inbox: pending, awake: isAwake(agent), borrowed: borrowed.has(id) }
      const [eventAt] = await Promise.all([eventReader(ctx, session), ctx.sessions.flush(session)])
      // A log that was never read is read from its last turn on, unless a fork only inherited that.
      const start = seq ?? Math.max(turnStart(eventAt, now.seq), session.inheritedEventCount ?? 0)
      return { ...now, events: trimmedEvents(eventAt, start, now.seq, end => work.outlived(session, end)) }
    },

    /**
     * All in one tick, and only if no turn has begun or ended since Python last read.
     * @param {{ id: string, expected: { seq: number, awake: boolean }, items: Item[], withdraw: string[] }} params
     */
    put({ id, expected, items, withdraw }) {
      const agent = steady(id)
      if (!agent || isAwake(agent) !== expected.awake) return false
      if ((turnEnds.get(agent.session) ?? -1) >= expected.seq) return false
      const { inbox } = agent
      /** One that is moved keeps a person's edit, and is gone if a turn or a person has taken it. @param {Item} item */
      const current = ({ message, moved }) =>
        moved ? [...inbox.nextStep, ...inbox.nextTurn].find(waiting => waiting.id === message.id) : message
      const handed = items.map(item => ({ ...item, message: current(item) })).filter(item => item.message)
      const moved = handed.filter(item => item.moved).map(item => item.message.id)
      putting = true
      try {
        for (const key of [...withdraw, ...moved]) inbox.remove(key)
        ctx.agents.withoutInitiator(() => {
          for (const { delivery, message } of handed) agent[METHODS[delivery]](message)
        })
      } finally {
        putting = false
      }
      return true
    },

    /**
     * End the running turn, unless it is not the one that Python last read of, or a person has written since.
     * @param {{ id: string, seq: number, turn: boolean, jobsSince: number | null }} params
     */
    interrupt({ id, seq, turn, jobsSince }) {
      const agent = steady(id)
      if (!agent || (prompts.get(agent.session) ?? -1) >= seq) return
      const isSameTurn = (turnEnds.get(agent.session) ?? -1) < seq
      if (turn && isSameTurn) agent.cancel({ kind: 'hook', reason: manifest.plugin }, { keepInbox: true })
      if (jobsSince !== null) work.stop(agent.session, jobsSince)
    },

    /** @param {{ id: string }} params */
    lastActive: ({ id }) => work.lastActive(ctx.agents.get(id)?.session),
  }
}
