// For tests and the demo only: runs JavaScript inside DSH for `DshRig`, on a socket in an owner-only folder.
import { createServer } from 'node:net'
import { createInterface } from 'node:readline'

export const inject = ['agents', 'sessions', 'tools']

/** @param {any} ctx @param {{ address: string }} config */
export function apply(ctx, { address }) {
  const compile = code => new (async () => {}).constructor('ctx', 'a', code)
  const server = createServer(socket => createInterface({ input: socket }).on('error', () => {}).once('line', async line => {
    const { code, a } = JSON.parse(line)
    const reply = await Promise.try(() => compile(code)(ctx, a))
      .then(value => JSON.stringify({ value: value ?? null }))
      .catch(error => JSON.stringify({ error: String(error?.stack ?? error) }))
    socket.on('error', () => {}).end(reply)
  }))
  server.listen(address)
  ctx.effect(() => () => void server.close())
}
