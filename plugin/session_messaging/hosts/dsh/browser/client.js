// The browser half. DSH serves each client.*.js beside this file as a chunk, and each feature mounts by itself:
// one that cannot load, or throws, is logged and leaves the others and DSH's page as they were.
/** @import { Dsh, MainFactory } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  /** @type {MainFactory} */
  factory: require => {
    /** Each adds to the kit, and may use those before it. */
    const KIT_PARTS = ['widgets', 'picture', 'items', 'sections', 'relays', 'fields']
    const FEATURES = ['styles', 'bubbles', 'queue', 'sidebar', 'teamwork', 'settings', 'mentions']

    /** @param {string} name */
    const load = name => require.async(`./client.${name}.js`)

    /** @param {Dsh} ctx */
    async function loadKit(ctx) {
      const [makeKit, ...parts] = await Promise.all(['kit', ...KIT_PARTS].map(load))
      const kit = makeKit(ctx)
      for (const part of parts) Object.assign(kit, part(kit))
      return kit
    }

    /** @param {Dsh} ctx */
    const mountFeatures = ctx => {
      let mounted = true
      ctx.effect(() => () => {
        mounted = false
      })
      const loadingKit = loadKit(ctx)

      /** @param {string} name */
      async function mount(name) {
        const [feature, kit] = await Promise.all([load(name), loadingKit])
        if (mounted) await ctx.plugin(feature(kit))
      }

      for (const name of FEATURES) {
        mount(name).catch(error => console.error('session-messaging:', error))
      }
    }

    return {
      inject: [],
      apply(ctx) {
        ctx.inject(['slots', 'locale'], mountFeatures)
      },
    }
  },
})
