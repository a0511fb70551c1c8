// Relays as user-side bubbles, and in the queue above the composer, without the header that the model reads.
/** @import { Dsh, FeatureFactory, Relay, View } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.bubbles.js',
  /** @type {FeatureFactory} */
  factory: require => kit => ({
    inject: ['slots', 'uiConversation', 'uiWorkspace'],
    apply(ctx) {
      const { h, say, language, slot, Guard, Fold, Icon } = kit
      const { useMemo } = require('react')
      const KIND = 'session-messaging-relay'
      const FRAME = /^(?<head>\[[^\n]*\]\n<(?<tag>msg-\w+)>\n)(?<body>.*)(?<tail>\n<\/\k<tag>>\n?)$/s
      const FENCED = /^(`{3,})([\w+-]*)[ \t]*\n(.*?)\n\1[ \t]*$/ms
      const WORDS = {
        /** @param {string} title */
        from: title => ({ en: `From session "${title}"`, zh: `来自会话「${title}」` }),
        /** @param {string} title */
        notice: title => ({ en: `Notice about session "${title}"`, zh: `关于会话「${title}」的通知` }),
        colon: { en: ': ', zh: '：' },
        copy: { en: 'Copy', zh: '复制' },
        copied: { en: 'Copied', zh: '已复制' },
        code: { en: 'Code', zh: '代码' },
        wrap: { en: 'Wrap lines', zh: '自动换行' },
        unwrap: { en: 'Do not wrap lines', zh: '取消换行' },
        footnotes: { en: 'Footnotes', zh: '脚注' },
      }

      /**
       * DSH's own sub-agent messages have the same `kind`.
       * @param {Dsh} message
       * @returns {message is Relay}
       */
      const isRelay = message => message?.source?.plugin === 'session-messaging'

      /**
       * The header, the body and the closing boundary. An edited relay may have them all in one block.
       * @param {Relay} relay
       */
      function partsOf({ content }) {
        const texts = content.map(block => block.text ?? '')
        if (texts.length === 3) {
          const [head, body, tail] = texts
          return { head, body, tail }
        }
        const whole = texts.join('')
        const { head = '', body = whole, tail = '' } = FRAME.exec(whole)?.groups ?? {}
        return { head, body, tail }
      }

      /**
       * @param {Relay} relay
       * @param {string} [title] The sender's title now, if this page knows it.
       */
      function labelOf({ source }, title) {
        const sender = title || source.senderTitle || source.sender
        return say(source.messageKind === 'notice' ? WORDS.notice(sender) : WORDS.from(sender))
      }

      /**
       * A fence that nothing in `code` can close.
       * @param {string} code
       */
      function fenceFor(code) {
        let length = 3
        for (const run of code.match(/`+/g) ?? []) length = Math.max(length, run.length + 1)
        return '`'.repeat(length)
      }

      /**
       * DSH's Markdown fetches images, so an invisible character after the `!` turns each into a link. Code must stay
       * as written, so fenced blocks become documents of their own.
       * @param {string} text
       * @returns {string[]}
       */
      function withoutImages(text) {
        if (!text.includes('![') || !/\][(:]/.test(text)) return [text]
        const pieces = text.split(FENCED)
        const documents = []
        while (pieces.length > 0) {
          const [prose, , language, code] = pieces.splice(0, 4)
          if (prose.trim()) documents.push(prose.replaceAll('![', '!\u200b['))
          if (code === undefined) break
          const fence = fenceFor(code)
          documents.push(`${fence}${language}\n${code}\n${fence}`)
        }
        return documents
      }

      const markdownLabels = () => ({
        code: {
          copyLabel: say(WORDS.copy),
          copiedLabel: say(WORDS.copied),
          toolbarLabels: { codeLabel: say(WORDS.code), wrapLabel: say(WORDS.wrap), unwrapLabel: say(WORDS.unwrap) },
        },
        footnotes: say(WORDS.footnotes),
      })

      /** @param {{ text: string }} props */
      function Markdown({ text }) {
        // @ts-expect-error DSH's page supplies this module, so it is not installed.
        const { MarkdownText } = require('@deepseek-ai/dsh-client-ui-primitives')
        const labels = useMemo(markdownLabels, [language()])
        const documents = withoutImages(text).map(text => h(MarkdownText, { text, labels }))
        return h('div', { className: 'sm-markdown' }, ...documents)
      }

      /**
       * The line above a bubble. It opens the sender, if this page knows that session.
       * @param {{ relay: Relay, useSessions: Dsh }} props
       */
      function Sender({ relay, useSessions }) {
        const { sender } = relay.source
        const known = useSessions((/** @type {Dsh} */ list) => sender in list.byId)
        const title = useSessions((/** @type {Dsh} */ list) => list.byId[sender]?.title)
        const icon = h(Icon, { name: 'messages', size: 13 })
        const label = h('span', null, labelOf(relay, title))
        if (!known) return h('div', { className: 'sm-from', title: sender }, icon, label)
        const onClick = () => ctx.uiWorkspace.openSession(sender)
        return h('button', { type: 'button', className: 'sm-from sm-link', onClick }, icon, label)
      }

      /** @param {{ node: { data: Relay }, useSessions: Dsh }} props */
      function Bubble({ node, useSessions }) {
        const relay = node.data
        const { messageKind } = relay.source
        const { body } = partsOf(relay)
        const plain = h('div', { className: 'sm-plain' }, body)
        // DSH does not promise its Markdown to plugins.
        const formatted = h(Guard, { fallback: plain }, h(Markdown, { text: body }))
        return h(
          'div',
          { className: 'sm-relay', 'data-kind': messageKind },
          h(Sender, { relay, useSessions }),
          h('div', { className: 'sm-bubble' }, h(Fold, { lines: 12 }, messageKind === 'notice' ? plain : formatted)),
        )
      }

      /** @param {Relay} relay */
      const prefixOf = relay => labelOf(relay) + say(WORDS.colon)

      /** @param {string} text */
      const textBlock = text => ({ type: 'text', text })

      /**
       * A relay as its label and body. Any other message stays as it is.
       * @param {Dsh} message
       */
      function forQueue(message) {
        if (!isRelay(message)) return message
        return { ...message, content: [textBlock(prefixOf(message) + partsOf(message).body)] }
      }

      /**
       * A person's edit, back inside the frame that the model reads.
       * @param {Relay} relay
       * @param {string} edited
       */
      function framed(relay, edited) {
        const { head, tail } = partsOf(relay)
        const body = edited.replace(prefixOf(relay), '')
        return [head, body, tail].filter(Boolean).map(textBlock)
      }

      /** @param {{ Shipped: View, useProjection: Dsh, updateQueue: Dsh }} props */
      function Queue({ Shipped, ...props }) {
        const inbox = props.useProjection('inbox')
        const shown = useMemo(
          () => inbox && { ...inbox, 'next-turn': inbox['next-turn'].map(forQueue) },
          [inbox, language()],
        )

        /** @type {(name: string, ...rest: Dsh[]) => Dsh} */
        const useProjection = (name, ...rest) => (name === 'inbox' ? shown : props.useProjection(name, ...rest))

        /** @type {(id: string, action: Dsh) => Dsh} */
        const updateQueue = (id, action) => {
          const message = inbox['next-turn'].find((/** @type {Dsh} */ queued) => queued.id === id)
          if (action.kind !== 'edit' || !isRelay(message)) return props.updateQueue(id, action)
          return props.updateQueue(id, { ...action, content: framed(message, action.content[0].text) })
        }

        return h(Shipped, { ...props, useProjection, updateQueue })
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
      slot(ctx, { name: 'conversation.chat.node', key: KIND }, Bubble)
      wrapQueue()
    },
  }),
})
