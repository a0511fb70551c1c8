// Each documented break of DSH 0.2.2 and 0.2.3, applied to the real 0.2.1 runtime.
const { resolve } = require('node:path')
const applyPatch = require('./apply_patch.cjs')
const { change, hide, isOutsider, withService } = require('./outsiders.cjs')

/** `selectForNextRequest` is gone, and each agent has `model.select`. */
function modelSelection(root) {
  let selectForNextRequest
  withService(root, 'sessionController', ({ agents }) => {
    selectForNextRequest = agents.selectForNextRequest.bind(agents)
    hide(agents, 'selectForNextRequest')
  })
  function addModel({ agent }) {
    agent.model = { select: selection => selectForNextRequest?.(agent, selection) }
  }
  // Plugins' listeners for this event run after it, even those that ask to come first.
  root.on('internal/dispatch', (_, name, args) => name === 'agent/created' && addModel(args[0]), { global: true })
}

/** `tools.execute` takes `calls`, whose arguments are JSON text, and gives `results`. */
function toolBatches(root) {
  const inBatches = execute =>
    async function ({ calls, agent, signal }) {
      const results = []
      for (const { id: callId, name, arguments: text } of calls) {
        const result = await execute.call(this, { callId, name, arguments: JSON.parse(text), agent, signal })
        results.push({ callId, result })
      }
      return { results }
    }
  withService(root, 'tools', tools => change(tools, 'execute', inBatches))
}

function patchTool(root) {
  withService(root, 'tools', () => root.get('tools').register(applyPatch(root)))
}

/** `agents.turnBoundaryOf` replaces `sessionProjections.stateOf`. */
function turnBoundaries(root) {
  let stateOf
  withService(root, 'sessionProjections', projections => {
    stateOf = projections.stateOf.bind(projections)
    hide(projections, 'stateOf')
  })
  withService(root, 'agents', agents => {
    agents.turnBoundaryOf = session => stateOf(session, 'turnBoundary')
  })
}

/** The private `effectivePolicy` may go at any time. */
function privateMembers(root) {
  withService(root, 'approval', approval => hide(approval, 'effectivePolicy'))
}

/** `ctx.root` throws, and a symbol takes its place. */
function rootSymbol(root) {
  root[Symbol.for('cordis.root')] = root
  change(root, 'root', () => {
    throw new Error('cannot get property "root" without inject')
  })
}

/** `profileContext` has the paths of the `--patch` files, in place of their entries. */
function overlayPaths(root) {
  const words = process.argv.flatMap(word => word.split(/(?<=^--patch)=/))
  const paths = words.filter((_, index) => words[index - 1] === '--patch').map(path => resolve(path))
  withService(root, 'profileContext', profile => {
    profile.overlayPaths = paths
    hide(profile, 'overlays')
  })
}

/** `fiber.config` is as written, and `effectiveConfig` has its `!!js` evaluated. */
function writtenConfig(root) {
  const asWritten = ({ options, fiber, disabled }) => ({
    options,
    disabled,
    fiber: fiber && { config: options.config, effectiveConfig: fiber.config },
  })
  withService(root, 'configEditor', editor => {
    const real = new WeakMap()
    function standIn(entry) {
      const shown = asWritten(entry)
      real.set(shown, entry)
      return shown
    }
    change(editor, 'entries', entries => () => entries.call(editor).map(standIn))
    change(editor, 'edit', edit => (entry, update) => edit.call(editor, real.get(entry), update))
  })
}

/** A move to another folder is logged as `workspace-root/change`. */
function renamedMove(root) {
  const renamed = event =>
    event.type === 'working-directory/change' ? { ...event, type: 'workspace-root/change' } : event
  const events = Object.getPrototypeOf(root.events)
  const { on } = events
  events.on = function (name, listener, options) {
    if (name !== 'session/event' || !isOutsider()) return on.call(this, name, listener, options)
    return on.call(this, name, (session, event) => listener(session, renamed(event)), options)
  }
}

/** DSH's own `session_send_message` is on, and registers before any plugin can. */
function ownSendTool(root) {
  const tool = {
    name: 'session_send_message',
    description: "DSH's own.",
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'object' }, render: () => [{ type: 'text', text: "DSH's own tool ran." }] },
    execute: async () => ({}),
  }
  withService(root, 'tools', () => root.get('tools').register(tool))
}

/** A session whose id starts with `side-` has the origin `side`, which the real runtime would not store. */
function sideChats(root) {
  function mark({ agent: { id, session } }) {
    if (id.startsWith('side-')) change(session, 'header', header => ({ ...header, origin: 'side' }))
  }
  root.on('internal/dispatch', (_, name, args) => name === 'agent/created' && mark(args[0]), { global: true })
}

/** A session may write in its working directory, not its whole workspace, and in folders that are registered for it. */
function movingSandbox(root) {
  const registered = new WeakMap()
  withService(root, 'sandboxPolicy', policy => {
    const resolve = policy.resolve.bind(policy)
    policy.registerWritableRoot = (session, folder) => {
      registered.set(session, [...(registered.get(session) ?? []), folder])
    }
    policy.resolve = (request = {}) => {
      const { session } = request
      if (!session) return resolve(request)
      const workspaceRoot = root.get('workingDirectory').get(session)
      return { ...resolve(request), workspaceRoot, additionalWritableRoots: registered.get(session) ?? [] }
    }
  })
  withService(root, 'sandbox', sandbox => {
    const confine = sandbox.confine.bind(sandbox)
    sandbox.confine = async (command, policy, signal) => {
      const { argv, ...rest } = await confine(command, policy, signal)
      const folders = policy.mode === 'workspace-write' ? (policy.additionalWritableRoots ?? []) : []
      const binds = folders.flatMap(folder => ['--bind', folder, folder])
      return { ...rest, argv: argv.toSpliced(argv.indexOf('--'), 0, ...binds) }
    }
  })
}

const IN_0_2_2 = [modelSelection, toolBatches, patchTool, turnBoundaries, privateMembers]
const IN_0_2_3 = [
  ...IN_0_2_2,
  overlayPaths,
  writtenConfig,
  renamedMove,
  ownSendTool,
  sideChats,
  movingSandbox,
  rootSymbol,
]
const BREAKS = { '0.2.2': IN_0_2_2, '0.2.3': IN_0_2_3 }

/** Gives true, so that the row which calls it stays disabled. */
exports.imitate = (ctx, release) => {
  if (!globalThis.imitatedRelease) {
    globalThis.imitatedRelease = release
    const { root } = ctx
    for (const apply of BREAKS[release]) apply(root)
  }
  return true
}
