// Where a person comes in: our question, our slash command, and sessions that wait on a prompt of their own.
import { manifest, say } from './manifest.js'

/**
 * @param {any} ctx @param {import('./child.js').Child} child
 * @param {ReturnType<typeof import('./sessions.js').directory>} sessions
 */
export function people(ctx, child, sessions) {
  const ours = new WeakSet()

  /**
   * @param {{ agent?: any, questions: { question: string }[], toolName?: string, reason?: string }} request
   * @param {() => unknown} next
   */
  async function watchPrompt({ agent, questions, toolName, reason }, next) {
    if (!agent || ours.has(questions)) return next()
    const lines = questions?.map(each => each.question) ?? [toolName, reason]
    const answered = sessions.prompting(agent, lines.filter(Boolean).join('\n'))
    try {
      return await next()
    } finally {
      answered()
    }
  }

  /** @param {{ rawInput: string }} command */
  const handler = ({ rawInput }) =>
    child.call('command', { line: rawInput }).catch(() => {
      const { en, zh } = say('not_running', { cause: child.cause })
      return { kind: 'error', text: `${en} / ${zh}` }
    })

  for (const event of ['approval/request', 'user-questions/request']) ctx.on(event, watchPrompt, { prepend: true })
  ctx.inject(['commands'], (/** @type {any} */ { commands }) => {
    commands.register({ ...manifest.command, handler })
  })

  return {
    /** @param {{ id: string, questions: object }} params @param {AbortSignal} signal */
    ask({ id, questions }, signal) {
      ours.add(questions)
      return ctx.get('userQuestions').ask({ agent: ctx.agents.get(id), signal, questions })
    },
  }
}
