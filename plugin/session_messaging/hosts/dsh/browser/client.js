// The browser half. DSH serves each client.*.js beside this file as a chunk, and each feature mounts by itself:
// one that cannot load, or throws, is logged and leaves the others and DSH's page as they were.
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  factory: require => ({
    inject: [],
    apply(ctx) {
      const load = name => require.async(`./client.${name}.js`)
      const report = error => console.error('session-messaging:', error)
      ctx.inject(['slots', 'locale'], ctx => {
        let mounted = true
        ctx.effect(() => () => { mounted = false })
        const kit = load('kit').then(makeKit => makeKit(ctx))
        for (const name of ['styles', 'bubbles', 'sidebar', 'settings', 'mentions']) {
          Promise.all([load(name), kit]).then(async ([feature, kit]) => {
            if (mounted) await ctx.plugin(feature(kit))
          }).catch(report)
        }
      })
    },
  }),
})
