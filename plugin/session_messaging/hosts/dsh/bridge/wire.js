// JSON-RPC 2.0 with one Python process, one JSON text on each line.

/** @typedef {Record<string, (params: any, signal: AbortSignal) => unknown>} Methods */

/** SQLite takes no lone surrogates. @param {unknown} value @returns {string} */
export const encode = value =>
  JSON.stringify(value, (_, item) => (typeof item === 'string' ? item.toWellFormed() : item))

export class Wire {
  #write
  #methods
  #lastId = 0
  /** Our requests that await an answer. @type {Map<number, PromiseWithResolvers<any>>} */
  #asked = new Map()
  /** Python's requests that are under way. @type {Map<number, AbortController>} */
  #serving = new Map()
  #closed = false

  /** @param {(line: string) => void} write @param {Methods} methods What Python may call. */
  constructor(write, methods) {
    this.#write = write
    this.#methods = methods
  }

  /** @param {string} method @param {object} params @param {AbortSignal} [signal] @returns {Promise<any>} */
  async request(method, params, signal) {
    signal?.throwIfAborted()
    const id = ++this.#lastId
    const answer = Promise.withResolvers()
    const cancel = () => {
      this.notify('cancel', { id })
      answer.reject(signal?.reason)
    }
    this.#send({ id, method, params })
    this.#asked.set(id, answer)
    signal?.addEventListener('abort', cancel)
    try {
      return await answer.promise
    } finally {
      this.#asked.delete(id)
      signal?.removeEventListener('abort', cancel)
    }
  }

  /** @param {string} method @param {object} params */
  notify(method, params) {
    this.#send({ method, params })
  }

  /** @param {string} line */
  async receive(line) {
    // Other lines are not ours, such as a banner that a sitecustomize printed before the wire was set up.
    if (this.#closed || !line.startsWith('{"jsonrpc"')) return
    const { id, method, params, result, error } = JSON.parse(line)
    if (method === 'cancel') this.#serving.get(params.id)?.abort()
    else if (method) await this.#serve(id, method, params)
    else if (error) this.#asked.get(id)?.reject(new Error(error.message))
    else this.#asked.get(id)?.resolve(result)
  }

  /** @param {Error} error What the requests that await an answer fail with. */
  close(error) {
    this.#closed = true
    for (const answer of this.#asked.values()) answer.reject(error)
    for (const work of this.#serving.values()) work.abort()
  }

  /** @param {number} id @param {string} method @param {object} params */
  async #serve(id, method, params) {
    const work = new AbortController()
    this.#serving.set(id, work)
    let reply
    try {
      reply = { result: (await this.#methods[method](params, work.signal)) ?? null }
    } catch (/** @type {any} */ failure) {
      const message = String(failure?.message ?? failure)
      reply = { error: { code: -32000, message, data: failure?.code ?? failure?.name } }
    }
    this.#serving.delete(id)
    if (id !== undefined) this.#send({ id, ...reply })
  }

  /** @param {object} packet */
  #send(packet) {
    if (!this.#closed) this.#write(`${encode({ jsonrpc: '2.0', ...packet })}\n`)
  }
}
