// Relays in the conversation.
/** @import { Dsh, FeatureFactory, Relay } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.bubbles.js',
  /** @type {FeatureFactory} */
  factory: () => kit => ({
    inject: ['slots', 'uiConversation', 'uiWorkspace'],
    apply(ctx) {
      const { h, slot, isRelay, Bubble } = kit
      const KIND = 'session-messaging-relay'

      /** @param {{ node: { data: Relay }, useSessions: Dsh, useWorkspaces: Dsh }} props */
      const Node = ({ node, useSessions, useWorkspaces }) =>
        h('div', { className: 'sm-relay' }, h(Bubble, { relay: node.data, useSessions, useWorkspaces }))

      // DSH hides a mid-turn relay and gives a waking one a card. A node of our own draws both alike.
      ctx.uiConversation.events.register({
        kind: KIND,
        target: 'chat',

        /** @param {Dsh} event */
        match(event) {
          if (event.type !== 'user/message' || event.surfaceOp !== 'append' || !isRelay(event.data)) return null
          // `exclusive` keeps DSH from drawing its card as well.
          return { id: String(event.data.id), role: 'start', exclusive: true }
        },

        /** @type {(context: Dsh, match: Dsh) => Relay & { seq: number }} */
        start: (_context, { event }) => ({ ...event.data, seq: event.seq }),

        /** @param {Dsh} context */
        update: ({ state }) => state,

        /** @param {Dsh} context */
        buildViewNode({ key, id, state, start }) {
          if (!state) return null
          return {
            key,
            id,
            kind: KIND,
            target: 'chat',
            anchorSeq: state.seq,
            location: start.location,
            visibility: 'visible',
            groupTree: 'input',
            data: state,
          }
        },
      })
      slot(ctx, { name: 'conversation.chat.node', key: KIND }, Node)
    },
  }),
})
