// `@` in the composer offers what the `mention_candidates` hook returns. The model reads the address.
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.mentions.js',
  factory: () => ({ say, ask, bundle }) => ({
    inject: ['inputTriggers'],
    apply(ctx) {
      const HEADING = { en: 'Message a session', zh: '给会话发消息' }
      ctx.effect(() => ctx.inputTriggers.registerSource({
        trigger: '@',
        name: bundle,
        order: -1,
        showGroupTitle: false,
        async candidates({ sessionId }, { query }) {
          const { mentions = [] } = await ask('mentions', { session: sessionId, query })
          return mentions.map(({ name, description, address }) => ({ name, description, value: address, icon: 'session', section: say(HEADING) }))
        },
        onPick: ({ candidate: { name, value } }) => ({ insert: { source: bundle, ref: value, label: name, appearance: 'session', clipboardText: value } }),
        codec: { clipboardText: address => address, serialize: async address => address },
      }))
    },
  }),
})
