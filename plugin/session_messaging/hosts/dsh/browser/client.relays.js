// One of our messages as a bubble. The header that the model reads is left out, and the body is shown exactly.
/** @import { Dsh, Kit, KitPartFactory, Relay, Text } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.relays.js',
  /** @type {KitPartFactory} */
  factory: require => kit => {
    const { h, say, openSession, Icon, Passage } = kit
    const { useState } = require('react')
    /** The frame that `messaging/framing.py` writes. */
    const FRAME = /^(?<head>\[[^\n]*\]\n<(?<tag>msg-\w+)>\n)(?<body>.*)(?<tail>\n<\/\k<tag>>\n?)$/s
    const WORDS = {
      /** @param {string} title */
      from: title => ({ en: `From session "${title}"`, zh: `来自会话「${title}」` }),
      /** @param {string} title */
      notice: title => ({ en: `Notice about session "${title}"`, zh: `关于会话「${title}」的通知` }),
      untitled: { en: 'Untitled session', zh: '未命名会话' },
      edited: { en: ' · edited by you', zh: ' · 已由你编辑' },
      asRead: { en: 'What the model reads', zh: '模型读到的原文' },
    }

    /**
     * DSH's own sub-agent messages have the same `kind`.
     * @param {Dsh} message
     * @returns {message is Relay}
     */
    const isRelay = message => message?.source?.plugin === 'session-messaging'

    /** We send three blocks, and an edit leaves one. @param {Relay} relay */
    const isEdited = relay => relay.content.length !== 3

    /** @type {Kit['partsOf']} */
    function partsOf(relay) {
      const texts = relay.content.map(block => block.text ?? '')
      if (!isEdited(relay)) {
        const [head, body, tail] = texts
        return { head, body, tail }
      }
      const whole = texts.join('')
      const { head = '', body = whole, tail = '' } = FRAME.exec(whole)?.groups ?? {}
      return { head, body, tail }
    }

    /** @type {Kit['labelOf']} */
    function labelOf(relay, title) {
      const { senderTitle, messageKind } = relay.source
      const sender = title || senderTitle || say(WORDS.untitled)
      const label = say(messageKind === 'notice' ? WORDS.notice(sender) : WORDS.from(sender))
      return isEdited(relay) ? label + say(WORDS.edited) : label
    }

    /**
     * The first line of a bubble. It opens the sender, if this page can show that session.
     * @param {{ relay: Relay, useSessions: Dsh, useWorkspaces: Dsh }} props
     */
    function Sender({ relay, useSessions, useWorkspaces }) {
      const { sender } = relay.source
      const known = useSessions((/** @type {Dsh} */ list) => sender in list.byId)
      const title = useSessions((/** @type {Dsh} */ list) => list.byId[sender]?.title)
      const archived = useWorkspaces((/** @type {Dsh} */ all) => all.archivedSessionIds?.includes(sender))
      const content = [h(Icon, { name: 'messages', size: 13 }), h('span', null, labelOf(relay, title))]
      if (!known || archived) return h('div', { className: 'sm-from' }, ...content)
      return h(
        'button',
        { type: 'button', className: 'sm-from sm-link', onClick: () => openSession(sender) },
        ...content,
      )
    }

    /** @type {Kit['Bubble']} */
    function Bubble({ relay, useSessions, useWorkspaces, children }) {
      const [open, setOpen] = useState(false)
      const { body } = partsOf(relay)
      const shown = isEdited(relay) ? undefined : relay.source.shown
      /** @type {[Text, string][]} */
      const details = shown ? [[WORDS.asRead, body]] : []
      return h(
        'div',
        { className: 'sm-bubble', 'data-kind': relay.source.messageKind },
        h(Sender, { relay, useSessions, useWorkspaces }),
        h(Passage, { text: shown ? say(shown) : body, lines: 12, details, open, setOpen }),
        children,
      )
    }

    return { isRelay, partsOf, labelOf, Bubble }
  },
})
