// Relays as user-side bubbles, and in the queue above the composer, without the header that the model reads.
/** @typedef {{ id: string, content: { text?: string }[], source: { plugin?: string, sender: string, senderTitle: string, messageKind: string } }} Relay */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.bubbles.js',
  factory: require => ({ h, say, slot, Guard, Fold, Icon }) => ({
    inject: ['slots', 'uiConversation', 'uiWorkspace'],
    apply(ctx) {
      const { useMemo } = require('react')
      const NODE = 'conversation.chat.node', DOCK = 'conversation.input.dock', KIND = 'session-messaging-relay'
      const FRAME = /^(\[[^\n]*\]\n<(msg-\w+)>\n)([^]*)(\n<\/\2>\n?)$/
      const FENCED = /^(`{3,})([\w+-]*)[ \t]*\n([^]*?)\n\1[ \t]*$/m
      const WORDS = {
        from: title => ({ en: `From session "${title}"`, zh: `来自会话「${title}」` }),
        notice: title => ({ en: `Notice about session "${title}"`, zh: `关于会话「${title}」的通知` }),
        colon: { en: ': ', zh: '：' },
        copy: { en: 'Copy', zh: '复制' },
        copied: { en: 'Copied', zh: '已复制' },
        code: { en: 'Code', zh: '代码' },
        wrap: { en: 'Wrap lines', zh: '自动换行' },
        unwrap: { en: 'Do not wrap lines', zh: '取消换行' },
        footnotes: { en: 'Footnotes', zh: '脚注' },
      }

      /** DSH's own sub-agent messages have the same `kind`. */
      const ours = message => message?.source?.plugin === 'session-messaging'

      /** An edited relay may be one block. @param {Relay} relay @returns {string[]} Header, body and closing boundary. */
      function parts({ content }) {
        const texts = content.map(block => block.text ?? ''), whole = texts.join('')
        const [, head = '', , body = whole, tail = ''] = FRAME.exec(whole) ?? []
        return texts.length === 3 ? texts : [head, body, tail]
      }

      /** @param {Relay} relay @param {string} [title] The sender's title now, if this page knows it. */
      const label = ({ source }, title) => say(WORDS[source.messageKind === 'notice' ? 'notice' : 'from'](title || source.senderTitle || source.sender))

      /**
       * DSH's Markdown fetches images, so an invisible character after the `!` turns each into a link. Code must stay
       * as written, so fenced blocks become documents of their own, inside a fence that nothing in them can close.
       * @param {string} text @returns {string[]}
       */
      function withoutImages(text) {
        if (!text.includes('![') || !/\][(:]/.test(text)) return [text]
        const pieces = text.split(FENCED), documents = []
        while (pieces.length > 0) {
          const [prose, , language, code] = pieces.splice(0, 4)
          if (prose.trim()) documents.push(prose.replaceAll('![', '!\u200b['))
          if (code === undefined) break
          const fence = '`'.repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3))
          documents.push(`${fence}${language}\n${code}\n${fence}`)
        }
        return documents
      }

      function Markdown({ text }) {
        const { MarkdownText } = require('@deepseek-ai/dsh-client-ui-primitives')
        const labels = useMemo(() => ({
          code: {
            copyLabel: say(WORDS.copy), copiedLabel: say(WORDS.copied),
            toolbarLabels: { codeLabel: say(WORDS.code), wrapLabel: say(WORDS.wrap), unwrapLabel: say(WORDS.unwrap) },
          },
          footnotes: say(WORDS.footnotes),
        }), [say(WORDS.copy)])
        return h('div', { className: 'sm-markdown' }, ...withoutImages(text).map(text => h(MarkdownText, { text, labels })))
      }

      function Bubble({ node: { data: relay }, useSessions }) {
        const { sender, messageKind } = relay.source, [, text] = parts(relay)
        const known = useSessions(list => sender in list.byId), title = useSessions(list => list.byId[sender]?.title)
        const from = [h(Icon, { name: 'messages', size: 13 }), h('span', null, label(relay, title))]
        const plain = h('div', { className: 'sm-plain' }, text)
        return h('div', { className: 'sm-relay', 'data-kind': messageKind },
          known
            ? h('button', { type: 'button', className: 'sm-from sm-link', onClick: () => ctx.uiWorkspace.openSession(sender) }, ...from)
            : h('div', { className: 'sm-from', title: sender }, ...from),
          // DSH does not promise its Markdown to plugins.
          h('div', { className: 'sm-bubble' }, h(Fold, { lines: 12 }, messageKind === 'notice' ? plain : h(Guard, { fallback: plain }, h(Markdown, { text })))))
      }

      /** DSH's queue with each relay as its label and body. An edit goes back inside the frame that the model reads. */
      function Queue({ Shipped, ...props }) {
        const inbox = props.useProjection('inbox'), prefix = relay => label(relay) + say(WORDS.colon)
        const plain = message => ours(message) ? { ...message, content: [{ type: 'text', text: prefix(message) + parts(message)[1] }] } : message
        const shown = useMemo(() => inbox && { ...inbox, 'next-turn': inbox['next-turn'].map(plain) }, [inbox, say(WORDS.colon)])
        function updateQueue(id, action) {
          const relay = inbox['next-turn'].find(message => message.id === id)
          if (action.kind !== 'edit' || !ours(relay)) return props.updateQueue(id, action)
          const [head, , tail] = parts(relay), body = action.content[0].text.replace(prefix(relay), '')
          return props.updateQueue(id, { ...action, content: [head, body, tail].filter(Boolean).map(text => ({ type: 'text', text })) })
        }
        return h(Shipped, { ...props, updateQueue, useProjection: (name, ...rest) => name === 'inbox' ? shown : props.useProjection(name, ...rest) })
      }

      /** Stands in front of one of DSH's own views, which `View` gets as `Shipped` and which takes over if it throws. */
      function wrap(options, View) {
        const next = () => {
          const cell = ctx.slots.entries(options.name).filter(entry => entry.options.key === options.key && entry.options.id === options.id)
          return cell[cell.findIndex(entry => entry.component === Wrapper) + 1]
        }
        const Shipped = props => h(next().component, props)
        const inject = (...scope) => next().inject?.(...scope) ?? {}
        const Wrapper = slot(ctx, { ...options, priority: -10, inject }, props => h(View, { ...props, Shipped }), Shipped)
      }

      // DSH hides a mid-turn relay and gives a waking one a card. A node of our own draws both alike.
      ctx.uiConversation.events.register({
        kind: KIND,
        target: 'chat',
        match: event => event.type === 'user/message' && event.surfaceOp === 'append' && ours(event.data) ? { id: String(event.data.id), role: 'start' } : null,
        start: (_, { event }) => ({ ...event.data, seq: event.seq }),
        update: ({ state }) => state,
        buildViewNode: ({ key, id, state, start }) => state
          ? { key, id, kind: KIND, target: 'chat', anchorSeq: state.seq, location: start.location, visibility: 'visible', groupTree: 'input', data: state }
          : null,
      })
      slot(ctx, { name: NODE, key: KIND }, Bubble)
      wrap({ name: NODE, key: 'turn-trigger', locale: 'chat' }, ({ Shipped, ...props }) => ours(props.node.data) ? null : h(Shipped, props))
      wrap({ name: DOCK, id: 'queue', order: 20, locale: 'conversation' }, Queue)
    },
  }),
})
