// How to start the child: with the Python that wrote this bundle, or else in a private environment, built first.
import { spawn } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { dirname, isAbsolute, join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { manifest, say } from './manifest.js'

const INSTALLATION = new URL('../../../../../installation.json', import.meta.url)
const SCRIPT = ['-I', '-S', '-X', 'utf8', fileURLToPath(new URL('../private/environment.py', import.meta.url))]

/** Desktop's own CPython, the system's, then one that uv has or fetches. @param {string} home @returns {string[][]} */
function candidates(home) {
  const [, , app, runtime] = process.argv
  const roots = [runtime, app && join(dirname(app), 'runtime', 'primary-runtime'), join(home, 'dsh-runtimes', 'dsh-primary-runtime')]
  const desktop = roots.filter(Boolean).flatMap(root => ['bin/python3', 'python.exe'].map(file => join(root, 'dependencies', 'python', file)))
  const system = ['python3', 'python', 'py', 'python3.13', 'python3.12', 'python3.11']
  return [...[...desktop.filter(isAbsolute).filter(existsSync), ...system].map(python => [python]), ['uv', 'run', '--no-project', '--python', '>=3.11', 'python']]
}

/** @typedef {{ command: string, args: string[], options: object }} Launch */

/**
 * @param {any} ctx @param {(cause: import('./manifest.js').Text) => void} progress
 * @param {AbortSignal} signal @returns {Promise<Launch>} Or it throws the cause, as a `Text`.
 */
export async function findPython(ctx, progress, signal) {
  const { home } = ctx.profileContext, root = join(home, manifest.plugin, 'python')
  // DSH also loads the .env of the folder that it starts in, which must not choose where packages come from.
  const trusted = ([name]) => !/^(PIP|UV)_/i.test(name) || ctx.get('launchEnvironment')?.get(name)?.source !== 'project-env'
  const options = { cwd: home, env: Object.fromEntries(Object.entries(process.env).filter(trusted)), windowsHide: true }
  if (existsSync(INSTALLATION)) {
    const { python } = JSON.parse(readFileSync(INSTALLATION, 'utf8'))
    if (!existsSync(python)) throw say('gone', { python })
    return { command: python, args: ['-P', '-X', 'utf8', '-m', 'session_messaging.hosts.dsh', home], options }
  }
  let said = { say: 'no_python' }
  for (const [command, ...args] of candidates(home)) {
    signal.throwIfAborted()
    const builder = spawn(command, [...args, ...SCRIPT, 'build', root, 'core'], { ...options, stdio: ['pipe', 'pipe', 'ignore'] })
    const hangUp = () => builder.stdin.destroy()
    signal.addEventListener('abort', hangUp)
    builder.on('error', () => {})
    // A command that is missing, or too old for the script, says nothing.
    for await (const line of createInterface({ input: builder.stdout })) {
      if (line.startsWith('{') && (said = JSON.parse(line)).say === 'building') progress(say(said.say))
    }
    signal.removeEventListener('abort', hangUp)
    if (said.python) return { command: said.python, args: [...SCRIPT, 'serve', root, home], options }
    if (said.say !== 'no_python' && said.say !== 'no_installer') break
  }
  throw say(said.say, said)
}
