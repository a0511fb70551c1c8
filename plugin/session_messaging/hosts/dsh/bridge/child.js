// The supervised Python child, and JSON-RPC with it on stdio.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { say } from './manifest.js'

const START_WAIT_MS = 20_000, STOP_WAIT_MS = 2_500, MAX_BACKOFF_MS = 60_000, STABLE_MS = 1_000

/** SQLite takes no lone surrogates. @param {unknown} value @returns {string} */
export const encode = value => JSON.stringify(value, (_, item) => typeof item === 'string' ? item.toWellFormed() : item)

/** @template T @param {Promise<T>} promise @param {number} ms @returns {Promise<T | undefined>} */
export function within(promise, ms) {
  let timer
  return Promise.race([promise, new Promise(resolve => { timer = setTimeout(resolve, ms) })]).finally(() => clearTimeout(timer))
}

export class Child {
  /** What Python may call. @type {Record<string, (params: any, signal: AbortSignal) => unknown>} */
  methods = {}
  /** Gives the parameters of `configure`, which each new child is sent first. @type {() => Promise<object>} */
  configure
  beforeSend = () => {}
  onDown = () => {}
  /** It is running and has been configured. */
  up = false
  /** Why it is not, or what it is waiting for. @type {import('./manifest.js').Text | string} */
  cause = say('slow')
  #find; #process; #timer; #configuring; #starting
  #life = new AbortController()
  #backoff = 0
  #next = 0
  #asked = new Map()
  #serving = new Map()

  /** @param {(progress: (cause: any) => void, signal: AbortSignal) => Promise<import('./python.js').Launch>} find */
  constructor(find) { this.#find = find }

  get stopped() { return this.#life.signal.aborted }

  start() {
    const progress = cause => { if (!this.#backoff) this.cause = cause } // While it retries, the failure stays on show.
    this.#starting = this.#find(progress, this.#life.signal).then(launch => this.#spawn(launch)).catch(error => this.#down(error.message ?? error))
  }

  async stop() {
    const process = this.#process
    this.#life.abort()
    clearTimeout(this.#timer)
    this.#down(say('exited', { status: 0, output: '' }))
    if (!process?.pid || process.exitCode !== null) return
    process.stdin.end()
    await within(new Promise(resolve => process.once('exit', resolve)), STOP_WAIT_MS)
    process.kill('SIGKILL')
  }

  reconfigure() {
    const process = this.#process
    if (!process) return
    const configuring = this.#configuring = this.configure().then(async params => {
      if (this.#process !== process) return
      await this.#request('configure', params)
      if (this.#process === process) Object.assign(this, { up: true, cause: say('slow') })
    }).catch(() => {}).finally(() => { if (this.#configuring === configuring) this.#configuring = undefined })
  }

  /** Waits for a child that is starting. @param {string} method @param {object} params @param {AbortSignal} [signal] */
  async call(method, params, signal) {
    if (!this.up || this.#configuring) await within(this.#starting.then(() => this.#configuring), START_WAIT_MS)
    if (!this.up) throw new Error(say('down', { cause: this.cause }).en)
    return this.#request(method, params, signal)
  }

  /** Lost while the child is down; a new one reads everything afresh. @param {string} method @param {object} params */
  notify(method, params) { this.#send({ method, params }) }

  #spawn({ command, args, options }) {
    if (this.stopped) return
    const process = this.#process = spawn(command, args, options), born = Date.now()
    let output = ''
    const end = cause => {
      if (this.#process !== process) return
      if (this.up && Date.now() - born > STABLE_MS) this.#backoff = 0
      process.kill('SIGKILL')
      this.#down(cause)
    }
    process.stderr.setEncoding('utf8').on('data', text => {
      output = (output + text).slice(-500)
      globalThis.process.stderr.write(text)
    })
    process.stdin.on('error', () => {})
    process.on('error', error => end(error.message))
    // A moment later, for its last words; 'close' would wait for any process that inherited the pipes.
    process.on('exit', (code, signal) => setTimeout(() => {
      end(say('exited', { status: signal ?? code, output: code ? output.trim().split('\n').at(-1) : '' }))
    }, 10))
    createInterface({ input: process.stdout }).on('line', line => {
      if (this.#process === process) this.#receive(line, process).catch(error => end(error.message))
    })
    this.reconfigure()
  }

  #down(cause) {
    Object.assign(this, { up: false, cause })
    this.#process = this.#configuring = undefined
    for (const { reject } of this.#asked.values()) reject(new Error(say('down', { cause }).en))
    for (const serving of this.#serving.values()) serving.abort()
    this.#serving = new Map()
    if (this.stopped) return
    this.onDown()
    if (this.#backoff) this.#timer = setTimeout(() => this.start(), this.#backoff).unref()
    else this.start()
    this.#backoff = Math.min(2 * this.#backoff || 100, MAX_BACKOFF_MS)
  }

  #send(packet) {
    this.beforeSend()
    this.#process?.stdin.write(encode({ jsonrpc: '2.0', ...packet }) + '\n')
  }

  #request(method, params, signal) {
    signal?.throwIfAborted()
    const id = ++this.#next, answer = Promise.withResolvers()
    const cancel = () => { this.notify('cancel', { id }); answer.reject(signal.reason) }
    this.#send({ id, method, params })
    this.#asked.set(id, answer)
    signal?.addEventListener('abort', cancel)
    return answer.promise.finally(() => { this.#asked.delete(id); signal?.removeEventListener('abort', cancel) })
  }

  async #receive(line, process) {
    if (!line.startsWith('{"jsonrpc"')) return // Such as a banner that a sitecustomize printed before the wire was set up.
    const { id, method, params, result, error } = JSON.parse(line)
    if (!method) return error ? this.#asked.get(id)?.reject(new Error(error.message)) : this.#asked.get(id)?.resolve(result)
    if (method === 'cancel') return this.#serving.get(params.id)?.abort()
    const serving = this.#serving, life = new AbortController()
    serving.set(id, life)
    let reply
    try {
      reply = { result: await this.methods[method](params, life.signal) ?? null }
    } catch (failure) {
      reply = { error: { code: -32000, message: String(failure?.message ?? failure), data: failure?.code ?? failure?.name } }
    }
    serving.delete(id)
    if (id !== undefined && this.#process === process) this.#send({ id, ...reply })
  }
}
