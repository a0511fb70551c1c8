// `@` in the composer offers what the `mention_candidates` hook returns. The model reads the address, and the
// person sees the name.
/** @import { Dsh, FeatureFactory } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.mentions.js',
  /** @type {FeatureFactory} */
  factory: () => kit => {
    const { bundle, h, say, ask, slot, Icon } = kit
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

    /** Finds `"name" (session id)` in what a person wrote. */
    const rule = {
      id: bundle,
      order: 5,

      /** @param {string} text @param {number} from */
      match(text, from) {
        const address = /"([^"\n]{1,120})" \(session-[\da-f-]{36}\)/g
        address.lastIndex = from
        const found = address.exec(text)
        return found ? { id: bundle, start: found.index, end: address.lastIndex, data: { name: found[1] } } : undefined
      },
    }

    /** @param {{ node: { data: { name: string } }, raw: string }} props */
    const Name = ({ node, raw }) =>
      h('span', { className: 'sm-mention', title: raw }, h(Icon, { name: 'messages', size: 14 }), node.data.name)

    return {
      inject: ['inputTriggers', 'slots', 'uiConversation'],
      /** @param {Dsh} ctx */
      apply(ctx) {
        ctx.effect(() => ctx.inputTriggers.registerSource(source))
        ctx.effect(() => ctx.uiConversation.userText.register(rule))
        slot(ctx, { name: 'conversation.user.text.node', key: bundle }, Name)
      },
    }
  },
})
