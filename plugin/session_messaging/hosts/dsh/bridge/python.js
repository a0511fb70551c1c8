// How to start the child: with the Python that wrote this bundle, or else in a private environment, built first.
import { spawn } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { manifest, say } from './manifest.js'
import { desktopPythons, isFromProject } from './release.js'

/** @typedef {{ cwd: string, env: NodeJS.ProcessEnv, windowsHide: boolean }} Options */
/** @typedef {{ command: string, args: string[], options: Options }} Launch */
/** @typedef {(cause: import('./manifest.js').Text) => void} Progress */

const INSTALLATION = new URL('../../../../../installation.json', import.meta.url)
const SCRIPT = ['-I', '-S', '-X', 'utf8', fileURLToPath(new URL('../private/environment.py', import.meta.url))]
const SYSTEM_PYTHONS = ['python3', 'python', 'py', 'python3.13', 'python3.12', 'python3.11']
const UV_PYTHON = ['uv', 'run', '--no-project', '--python', '>=3.11', 'python']
/** What a build says when the fault lies with that Python, so that another may do. */
const TRY_NEXT = ['no_installer', 'old_sqlite']

/**
 * DSH also loads the .env of the folder that it starts in, which must not choose where packages come from.
 * @param {any} ctx
 */
function trustedEnvironment(ctx) {
  const trusted = Object.entries(process.env).filter(
    ([name]) => !(/^(PIP|UV)_/i.test(name) && isFromProject(ctx, name)),
  )
  return Object.fromEntries(trusted)
}

/**
 * @param {string[]} command @param {Options} options @param {Progress} progress @param {AbortSignal} signal
 * @returns {Promise<Record<string, string> | undefined>} The last thing it said. A missing or old Python says nothing.
 */
async function build([command, ...args], options, progress, signal) {
  const builder = spawn(command, args, { ...options, stdio: ['pipe', 'pipe', 'ignore'] })
  const hangUp = () => builder.stdin.destroy()
  signal.addEventListener('abort', hangUp)
  builder.on('error', () => {})
  let said
  for await (const line of createInterface({ input: builder.stdout })) {
    if (!line.startsWith('{')) continue
    said = JSON.parse(line)
    if (said.say === 'building') progress(say(said.say))
  }
  signal.removeEventListener('abort', hangUp)
  return said
}

/**
 * @param {any} ctx @param {Progress} progress @param {AbortSignal} signal
 * @returns {Promise<Launch>} Or it throws the cause, as a `Text`.
 */
export async function findPython(ctx, progress, signal) {
  const { home } = ctx.profileContext
  const options = { cwd: home, env: trustedEnvironment(ctx), windowsHide: true }
  if (existsSync(INSTALLATION)) {
    const { python } = JSON.parse(readFileSync(INSTALLATION, 'utf8'))
    if (!existsSync(python)) throw say('gone', { python })
    return { command: python, args: ['-P', '-X', 'utf8', '-m', 'session_messaging.hosts.dsh', home], options }
  }
  const root = join(home, manifest.plugin, 'python')
  const installed = [...desktopPythons(home).filter(existsSync), ...SYSTEM_PYTHONS]
  let cause = say('no_python')
  for (const python of [...installed.map(path => [path]), UV_PYTHON]) {
    signal.throwIfAborted()
    const said = await build([...python, ...SCRIPT, 'build', root, 'core'], options, progress, signal)
    if (!said) continue
    if (said.python) return { command: said.python, args: [...SCRIPT, 'serve', root, home], options }
    cause = say(said.say, said)
    if (!TRY_NEXT.includes(said.say)) break
  }
  throw cause
}
