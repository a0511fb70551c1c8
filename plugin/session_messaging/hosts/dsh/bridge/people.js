// Where a person comes in: our question, our slash command, and sessions that wait on a prompt of their own.
import { manifest } from './manifest.js'

/** @param {any} ctx @param {import('./child.js').Child} child @param {ReturnType<import('./sessions.js').directory>} sessions */
export function people(ctx, child, sessions) {
  const ours = new WeakSet()
  for (const event of ['approval/request', 'user-questions/request']) {
    ctx.on(event, async ({ agent, questions }, next) => {
      if (!agent || ours.has(questions)) return next()
      sessions.prompting(agent, 1)
      try {
        return await next()
      } finally {
        sessions.prompting(agent, -1)
      }
    }, { prepend: true })
  }
  ctx.inject(['commands'], ({ commands }) => void commands.register({
    ...manifest.command,
    handler: ({ agent, rawInput }) => child.call('command', { id: agent.id, line: rawInput })
      .then(text => ({ kind: 'success', text }), error => ({ kind: 'error', text: error.message })),
  }))
  return {
    ask({ id, questions }, signal) {
      ours.add(questions)
      return ctx.get('userQuestions').ask({ agent: ctx.agents.get(id), signal, questions })
    },
  }
}
