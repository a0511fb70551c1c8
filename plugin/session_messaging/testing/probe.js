// For tests and the demo only: runs JavaScript inside DSH for `DshRig`. It listens on loopback, which every user of the
// machine can reach, so a request must begin with a token. The port and the token go to a file in an owner-only folder.
import { randomBytes, timingSafeEqual } from 'node:crypto'
import { renameSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { createInterface } from 'node:readline'

export const inject = ['agents', 'sessions', 'tools']

const AsyncFunction = /** @type {FunctionConstructor} */ ((async () => {}).constructor)

/** @param {any} ctx @param {string} request @returns {Promise<string>} */
async function answer(ctx, request) {
  try {
    const { code, a } = JSON.parse(request)
    const value = await new AsyncFunction('ctx', 'a', code)(ctx, a)
    return JSON.stringify({ value: value ?? null })
  } catch (/** @type {any} */ error) {
    return JSON.stringify({ error: String(error?.stack ?? error) })
  }
}

/** @param {any} ctx @param {{ addressFile: string }} config */
export function apply(ctx, { addressFile }) {
  const token = randomBytes(16).toString('hex')
  const server = createServer(socket => {
    socket.on('error', () => {})
    const lines = createInterface({ input: socket }).on('error', () => {})
    lines.once('line', async line => {
      const given = Buffer.from(line.slice(0, token.length))
      if (given.length === token.length && timingSafeEqual(given, Buffer.from(token))) {
        socket.end(await answer(ctx, line.slice(token.length)))
      } else {
        socket.destroy()
      }
    })
  })
  server.listen(0, '127.0.0.1', () => {
    const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
    writeFileSync(`${addressFile}.draft`, JSON.stringify({ port, token }))
    renameSync(`${addressFile}.draft`, addressFile)
  })
  ctx.effect(() => () => void server.close())
}
