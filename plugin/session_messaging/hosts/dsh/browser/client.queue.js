// Relays that are still to be read, above the composer: in DSH's queue, or as pending bubbles, which DSH would hide.
/** @import { Dsh, FeatureFactory, Problem, Relay, View } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.queue.js',
  /** @type {FeatureFactory} */
  factory: require => kit => ({
    inject: ['slots', 'uiWorkspace'],
    apply(ctx) {
      const { h, say, language, slot, isRelay, partsOf, labelOf, Bubble, Button, Failed } = kit
      const { Fragment, useMemo, useState } = require('react')
      const WORDS = {
        colon: { en: ': ', zh: '：' },
        pending: { en: 'Not read yet', zh: '尚未读取' },
        remove: { en: 'Remove', zh: '移除' },
        notRemoved: { en: 'It was not removed. It may have been read.', zh: '未能移除，它可能已被读取。' },
      }

      /** @param {string} text */
      const textBlock = text => ({ type: 'text', text })

      /** @param {{ relay: Relay, useSessions: Dsh, useWorkspaces: Dsh, updateQueue: Dsh }} props */
      function Pending({ updateQueue, ...bubble }) {
        const [busy, setBusy] = useState(false)
        const [problem, setProblem] = useState(/** @type {Problem | null} */ (null))

        async function remove() {
          setBusy(true)
          await updateQueue(bubble.relay.id, { kind: 'remove' }).catch(() => setProblem({ text: WORDS.notRemoved }))
          setBusy(false)
        }

        const actions = h(
          'div',
          { className: 'sm-actions' },
          h('span', { className: 'sm-quiet' }, say(WORDS.pending)),
          h(Button, { text: WORDS.remove, busy, onPress: remove }),
        )
        return h(Bubble, bubble, actions, problem && h(Failed, { problem, close: () => setProblem(null) }))
      }

      /** @param {{ Shipped: View, useProjection: Dsh, useSessions: Dsh, useWorkspaces: Dsh, updateQueue: Dsh }} props */
      function Queue({ Shipped, ...props }) {
        const { useSessions, useWorkspaces } = props
        const inbox = props.useProjection('inbox')
        const sessions = useSessions((/** @type {Dsh} */ list) => list.byId)

        /** @param {Relay} relay */
        const prefixOf = relay => labelOf(relay, sessions[relay.source.sender]?.title) + say(WORDS.colon)

        /**
         * A relay as its label and body. Any other message stays as it is.
         * @param {Dsh} message
         */
        const forQueue = message =>
          isRelay(message) ? { ...message, content: [textBlock(prefixOf(message) + partsOf(message).body)] } : message

        const shown = useMemo(
          () => inbox && { ...inbox, 'next-turn': inbox['next-turn'].map(forQueue) },
          [inbox, sessions, language()],
        )

        /** @type {(name: string, ...rest: Dsh[]) => Dsh} */
        const useProjection = (name, ...rest) => (name === 'inbox' ? shown : props.useProjection(name, ...rest))

        /**
         * A person's edit goes back inside the frame that the model reads, as one block, which marks it as edited.
         * @type {(id: string, action: Dsh) => Dsh}
         */
        const updateQueue = (id, action) => {
          const message = inbox['next-turn'].find((/** @type {Dsh} */ queued) => queued.id === id)
          if (action.kind !== 'edit' || !isRelay(message)) return props.updateQueue(id, action)
          const { head, body, tail } = partsOf(message)
          const edited = action.content[0].text.replace(prefixOf(message), '')
          if (edited === body) return Promise.resolve()
          return props.updateQueue(id, { ...action, content: [textBlock(head + edited + tail)] })
        }

        /** @type {Relay[]} */
        const relays = inbox?.['next-step'].filter(isRelay) ?? []
        const pending = relays.map(relay =>
          h(Pending, { key: relay.id, relay, useSessions, useWorkspaces, updateQueue }),
        )
        return h(
          Fragment,
          null,
          pending.length > 0 && h('div', { className: 'sm-pending' }, pending),
          h(Shipped, { ...props, useProjection, updateQueue }),
        )
      }

      /** Puts `Queue` in front of DSH's own queue, which it gets as `Shipped` and which takes over if it throws. */
      function wrapQueue() {
        const place = { name: 'conversation.input.dock', id: 'queue', order: 20, locale: 'conversation' }

        function shippedEntry() {
          /** @type {Dsh[]} */
          const entries = ctx.slots.entries(place.name)
          const queues = entries.filter(entry => entry.options.id === place.id)
          const ours = queues.findIndex(entry => entry.component === Wrapper)
          return queues[ours + 1]
        }

        /** @type {View} */
        const Shipped = props => h(shippedEntry().component, props)
        /** @type {View} */
        const Wrapped = props => h(Queue, { ...props, Shipped })
        /** @param {Dsh[]} scope */
        const inject = (...scope) => shippedEntry().inject?.(...scope) ?? {}
        const Wrapper = slot(ctx, { ...place, priority: -10, inject }, Wrapped, Shipped)
      }

      wrapQueue()
    },
  }),
})
