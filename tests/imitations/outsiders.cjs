// Change what plugins see of DSH, while DSH's own code goes on seeing what it was written for.
const { getCallSites } = require('node:util')

/** Whether the code that reads a member is not DSH's own. Cordis's proxies stand between the two. */
function isOutsider() {
  const isProxy = site => site.scriptName.includes('cordis') && ['get', 'apply'].includes(site.functionName)
  const caller = getCallSites(20).find(site => !site.scriptName.startsWith(__dirname) && !isProxy(site))
  return !caller?.scriptName.includes('@deepseek-ai')
}

/** For outsiders, `owner[name]` becomes what `replace` makes of the real value. */
function change(owner, name, replace) {
  const real = owner[name]
  Object.defineProperty(owner, name, { configurable: true, get: () => (isOutsider() ? replace(real) : real) })
}

const hide = (owner, name) => change(owner, name, () => undefined)

/** Call back with a service itself, not Cordis's proxy for it, as soon as it exists. */
function withService(root, name, callback) {
  const seen = new WeakSet()
  function offer(value) {
    const service = value?.[Symbol.for('cordis.original')] ?? value
    if (!service || seen.has(service)) return
    seen.add(service)
    callback(service)
  }
  root.on('internal/service', (provided, value) => provided === name && offer(value), { global: true })
  offer(root.get(name))
}

module.exports = { change, hide, isOutsider, withService }
