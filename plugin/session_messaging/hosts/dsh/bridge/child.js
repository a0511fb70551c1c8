// The Python child. It is started again when it exits, hangs, or cannot be configured.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { say } from './manifest.js'
import { Wire } from './wire.js'

/** @typedef {import('./manifest.js').Text | string} Cause */
/** @typedef {{ process: import('node:child_process').ChildProcessWithoutNullStreams, wire: Wire, born: number }} Run */

const START_WAIT_MS = 20_000
const STOP_WAIT_MS = 2_500
const FIRST_BACKOFF_MS = 100
const MAX_BACKOFF_MS = 60_000
/** A child that worked for this long is started again at once. */
const STABLE_MS = 1_000
/** Time is counted in pings, so a computer that slept, or a DSH that was busy, is not held against the child. */
const PING_MS = 3_000
const MAX_UNANSWERED_PINGS = 4
const MAX_PINGS_TO_CONFIGURE = 20

/** @template T @param {Promise<T>} promise @param {number} ms @returns {Promise<T | undefined>} */
export function within(promise, ms) {
  /** @type {PromiseWithResolvers<undefined>} */
  const late = Promise.withResolvers()
  const timer = setTimeout(() => late.resolve(undefined), ms)
  return Promise.race([promise, late.promise]).finally(() => clearTimeout(timer))
}

export class Child {
  /** What Python may call. @type {import('./wire.js').Methods} */
  methods = {}
  /** Gives the parameters of `configure`, which each new child is sent first. @type {() => Promise<object>} */
  configure = async () => ({})
  beforeSend = () => {}
  onDown = () => {}
  /** It is running and has been configured. */
  up = false
  /** Why it is not, or what it is waiting for. @type {Cause} */
  cause = say('slow')
  #find
  #life = new AbortController()
  #backoff = 0
  #failed = false
  #unansweredPings = 0
  /** @type {Run | undefined} */
  #run
  /** @type {NodeJS.Timeout | undefined} */
  #restart
  /** @type {NodeJS.Timeout | undefined} */
  #pings
  /** @type {Promise<void> | undefined} */
  #configuring
  #starting = Promise.resolve()

  /** @param {(progress: (cause: Cause) => void, signal: AbortSignal) => Promise<import('./python.js').Launch>} find */
  constructor(find) {
    this.#find = find
  }

  get stopped() {
    return this.#life.signal.aborted
  }

  /** It is not up, and nothing has gone wrong: it is being installed or started. */
  get starting() {
    return !this.up && !this.#failed
  }

  /** It is up, and has not missed a ping. DSH's own work waits only for such a child. */
  get responsive() {
    return this.up && this.#unansweredPings < 2
  }

  start() {
    /** While it retries, the failure stays on show. @param {Cause} cause */
    const progress = cause => {
      if (!this.#backoff) this.cause = cause
    }
    this.#starting = this.#find(progress, this.#life.signal)
      .then(launch => this.#spawn(launch))
      .catch(error => this.#down(error.message ?? error))
  }

  async stop() {
    const process = this.#run?.process
    this.#life.abort()
    clearTimeout(this.#restart)
    this.#down(say('exited', { status: 0, output: '' }))
    if (!process?.pid || process.exitCode !== null) return
    process.stdin.end()
    await within(new Promise(resolve => process.once('exit', resolve)), STOP_WAIT_MS)
    process.kill('SIGKILL')
  }

  reconfigure() {
    const run = this.#run
    if (!run) return
    const configuring = this.#sendConfig(run)
      .catch(error => this.#end(run, say('unconfigured', { error: error.message })))
      .finally(() => {
        if (this.#configuring === configuring) this.#configuring = undefined
      })
    this.#configuring = configuring
  }

  /** Waits for a child that is starting. @param {string} method @param {object} params @param {AbortSignal} [signal] */
  async call(method, params, signal) {
    if (!this.up || this.#configuring) {
      const configured = this.#starting.then(() => this.#configuring)
      await within(configured, START_WAIT_MS)
    }
    if (!this.up || !this.#run) throw new Error(say('down', { cause: this.cause }).en)
    return this.#run.wire.request(method, params, signal)
  }

  /** Lost while the child is down; a new one reads everything afresh. @param {string} method @param {object} params */
  notify(method, params) {
    this.#run?.wire.notify(method, params)
  }

  /** @param {Run} run */
  async #sendConfig(run) {
    const params = await this.configure()
    if (this.#run !== run) return
    await run.wire.request('configure', params)
    if (this.#run !== run) return
    this.up = true
    this.#failed = false
    this.cause = say('slow')
  }

  /** @param {import('./python.js').Launch} launch */
  #spawn({ command, args, options }) {
    if (this.stopped) return
    const process = spawn(command, args, options)
    /** @param {string} line */
    const write = line => {
      this.beforeSend()
      process.stdin.write(line)
    }
    const run = { process, wire: new Wire(write, this.methods), born: Date.now() }
    this.#run = run
    process.stdin.on('error', () => {})
    createInterface({ input: process.stdout }).on('line', line => {
      run.wire.receive(line).catch(error => this.#end(run, error.message))
    })
    this.#watchForExit(run)
    this.#watchForHang(run)
    this.reconfigure()
  }

  /** @param {Run} run */
  #watchForExit(run) {
    let output = ''
    run.process.stderr.setEncoding('utf8').on('data', text => {
      output = (output + text).slice(-500)
      process.stderr.write(text)
    })
    run.process.on('error', error => this.#end(run, error.message))
    run.process.on('exit', (code, signal) => {
      const report = () => {
        const lastLine = output.trim().split('\n').at(-1) ?? ''
        this.#end(run, say('exited', { status: signal ?? code ?? '', output: code ? lastLine : '' }))
      }
      // A moment later, for its last words. 'close' would wait for any process that inherited the pipes.
      setTimeout(report, 10)
    })
  }

  /** @param {Run} run */
  #watchForHang(run) {
    let pingsWhileConfiguring = 0
    const answered = () => {
      this.#unansweredPings = 0
    }
    answered()
    this.#pings = setInterval(() => {
      pingsWhileConfiguring = this.#configuring ? pingsWhileConfiguring + 1 : 0
      const hung = this.#configuring
        ? pingsWhileConfiguring > MAX_PINGS_TO_CONFIGURE
        : this.#unansweredPings >= MAX_UNANSWERED_PINGS
      if (hung) return this.#end(run, say('hung'))
      this.#unansweredPings++
      run.wire.request('ping', {}).then(answered, () => {})
    }, PING_MS).unref()
  }

  /** @param {Run} run @param {Cause} cause */
  #end(run, cause) {
    if (this.#run !== run) return
    if (this.up && Date.now() - run.born > STABLE_MS) this.#backoff = 0
    run.process.kill('SIGKILL')
    this.#down(cause)
  }

  /** @param {Cause} cause */
  #down(cause) {
    // One that had been working is started again, and has failed only if that fails too.
    this.#failed = !this.up || this.#backoff > 0
    this.up = false
    this.cause = cause
    this.#run?.wire.close(new Error(say('cut_short', { cause }).en))
    this.#run = undefined
    this.#configuring = undefined
    clearInterval(this.#pings)
    if (this.stopped) return
    this.onDown()
    if (this.#backoff) this.#restart = setTimeout(() => this.start(), this.#backoff).unref()
    else this.start()
    this.#backoff = Math.min(2 * this.#backoff || FIRST_BACKOFF_MS, MAX_BACKOFF_MS)
  }
}
