// `@` in the composer offers what the `mention_candidates` hook returns. The model reads the address.
/** @import { FeatureFactory } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.mentions.js',
  /** @type {FeatureFactory} */
  factory: () => kit => {
    const { bundle, say, ask } = kit
    const HEADING = { en: 'Message a session', zh: '给会话发消息' }

    const source = {
      trigger: '@',
      name: bundle,
      order: -1,
      showGroupTitle: false,

      /**
       * @param {{ sessionId: string }} composer
       * @param {{ query: string }} typed
       */
      async candidates({ sessionId }, { query }) {
        const { mentions = [] } = await ask('mentions', { session: sessionId, query })
        return mentions.map(({ name, description, address }) => ({
          name,
          description,
          value: address,
          icon: 'session',
          section: say(HEADING),
        }))
      },

      /** @param {{ candidate: { name: string, value: string } }} pick */
      onPick({ candidate }) {
        const { name, value: address } = candidate
        return { insert: { source: bundle, ref: address, label: name, appearance: 'session', clipboardText: address } }
      },

      codec: {
        /** @param {string} address */
        clipboardText: address => address,
        /** @param {string} address */
        serialize: async address => address,
      },
    }

    return {
      inject: ['inputTriggers'],
      apply(ctx) {
        ctx.effect(() => ctx.inputTriggers.registerSource(source))
      },
    }
  },
})
