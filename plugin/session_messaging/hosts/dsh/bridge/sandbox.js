// Run a program as DSH runs an agent's: in its sandbox, and without the credentials in its environment.
import { allowWrites, isQuitting } from './release.js'

/**
 * @typedef {object} Command
 * @property {string[]} argv
 * @property {string} workspace
 * @property {string} mode
 * @property {Record<string, string | null>} env
 * @property {string} stdin
 * @property {number} maxBytes
 * @property {number} graceMs
 */

/** @param {any} ctx @returns {import('./wire.js').Methods} */
export function sandbox(ctx) {
  const allowed = new WeakSet()

  /** @param {Command} command @param {AbortSignal} signal */
  async function confined({ argv: [name, ...args], workspace, mode }, signal) {
    const argv = [await ctx.get('subprocess').resolveExecutable(name, undefined, signal), ...args]
    if (mode === 'danger-full-access') return argv
    return (await ctx.get('sandbox').confine(argv, { mode, workspaceRoot: workspace }, signal)).argv
  }

  /** @param {Command} command @param {AbortSignal} signal */
  async function run(command, signal) {
    const { workspace, env, stdin, maxBytes, graceMs } = command
    const child = ctx.get('subprocess').spawn({
      argv: await confined(command, signal),
      cwd: workspace,
      env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value ?? undefined])),
      stdio: { stdin: stdin ? { data: stdin } : 'ignore', stdout: { maxBytes }, stderr: { maxBytes } },
      graceMs,
      signal,
    })
    try {
      const { exitCode } = await child.done
      const { text, lossy } = child.collected.stdout.readFrom(0)
      return { code: exitCode ?? -1, stdout: text, stderr: child.collected.stderr.readFrom(0).text, cut: lossy }
    } finally {
      child.terminate()
      await child.waitForExit()
    }
  }

  /**
   * DSH ends its programs as it quits, which is no failure of theirs.
   * @param {Command} command @param {AbortSignal} signal
   */
  async function runUnlessQuitting(command, signal) {
    const running = run(command, signal)
    await Promise.allSettled([running])
    return isQuitting(ctx) ? null : running
  }

  /** Python repeats this at every change of the session. @param {{ id: string, folder: string }} params */
  function allowWritesOnce({ id, folder }) {
    const agent = ctx.agents.get(id)
    if (!agent || allowed.has(agent)) return
    allowWrites(agent, folder)
    allowed.add(agent)
  }

  return { run: runUnlessQuitting, allowWrites: allowWritesOnce }
}
