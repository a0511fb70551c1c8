// A stand-in for the `apply_patch` of newer releases: it announces each file as they do, then changes them all.
const { rm, writeFile } = require('node:fs/promises')

module.exports = root => ({
  name: 'apply_patch',
  description: 'Write and delete files.',
  parameters: { type: 'object', properties: { write: { type: 'string' }, delete: { type: 'string' } } },
  output: { schema: { type: 'object' }, render: () => [{ type: 'text', text: 'Done.' }] },
  async execute(given, exec) {
    const fs = root.get('fs')
    const targets = {}
    for (const [action, path] of Object.entries(given)) {
      targets[action] = await fs.resolve(path, { cwd: exec.agent.session.header.cwd })
      await root.waterfall(`fs/${action}-intent`, targets[action], exec, () => undefined)
    }
    if (targets.write) await writeFile(fs.processPath(targets.write), 'patched')
    if (targets.delete) await rm(fs.processPath(targets.delete))
    return {}
  },
})
