// One item of a section, with its buttons.
/** @import { MouseEvent } from 'react' */
/** @import { Action, Item, Kit, KitPartFactory } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.items.js',
  /** @type {KitPartFactory} */
  factory: require => kit => {
    const { h, say, openSession, Button, Failed, Passage, When } = kit
    const { useEffect, useId, useLayoutEffect, useRef, useState } = require('react')
    /** A click that comes sooner than this after a change was aimed at what was there before. */
    const REACTION_MS = 500
    const WORDS = {
      after: { en: 'After', zh: '前置任务' },
      moved: { en: 'The list moved. Press again.', zh: '列表刚有变动，请再点一次。' },
    }

    /**
     * Whether `value` has been the same for long enough that a person has seen it.
     * @param {unknown} value
     */
    function useSeen(value) {
      const [seen, setSeen] = useState(/** @type {unknown} */ (undefined))
      useEffect(() => {
        const timer = setTimeout(() => setSeen(value), REACTION_MS)
        return () => clearTimeout(timer)
      }, [value])
      return seen === value
    }

    /** How far down the page the element that gets the returned ref is, however the page is scrolled. */
    function useTop() {
      const ref = useRef(/** @type {HTMLElement | null} */ (null))
      const [top, setTop] = useState(0)
      useLayoutEffect(() => {
        let sum = 0
        for (let each = ref.current; each; each = /** @type {HTMLElement | null} */ (each.offsetParent)) {
          sum += each.offsetTop
        }
        setTop(sum)
      })
      return { ref, top }
    }

    /** @param {{ item: Item, titleId: string, press: (action: string) => Promise<void> }} props */
    function Buttons({ item, titleId, press }) {
      const [busy, setBusy] = useState(false)
      const [missed, setMissed] = useState(false)
      const { ref, top } = useTop()
      const isSame = useSeen([item.id, ...item.actions.map(action => action.id)].join())
      const isInPlace = useSeen(top)

      /** @param {Action} action @param {MouseEvent} event */
      async function act(action, event) {
        const byKeyboard = event.detail === 0
        const isMeant = isSame && (isInPlace || byKeyboard)
        setMissed(!isMeant)
        if (!isMeant) return
        if (action.id === 'open' && item.link) return openSession(item.link)
        setBusy(true)
        await press(action.id)
        setBusy(false)
      }

      const buttons = item.actions.map(action =>
        h(Button, {
          key: action.id,
          text: action.label,
          primary: action.primary,
          busy,
          blocked: !(isSame && isInPlace),
          'aria-describedby': titleId,
          onPress: event => act(action, event),
        }),
      )
      const hint = missed && h('span', { className: 'sm-quiet', role: 'status' }, say(WORDS.moved))
      return h('div', { className: 'sm-actions', ref }, buttons, hint)
    }

    /** @param {{ item: Item, id: string }} props */
    function Title({ item: { title, link }, id }) {
      if (!link) return h('span', { id, className: 'sm-title' }, say(title))
      const onClick = () => openSession(link)
      return h('button', { id, type: 'button', className: 'sm-title sm-link', onClick }, say(title))
    }

    /** @param {{ items: Item[] }} props */
    function After({ items }) {
      const tags = items.map(({ id, title, state, tone }) =>
        h('span', { key: id, className: 'sm-tag', 'data-tone': tone }, say(title), state && ` · ${say(state)}`),
      )
      return h('div', { className: 'sm-after' }, say(WORDS.after), tags)
    }

    /** @type {Kit['ItemView']} */
    function ItemView({ item, urgent, open, setOpen, press, problem, closeProblem }) {
      const titleId = useId()
      const [note, body] = [say(item.note), say(item.body)]
      const line = h(
        'div',
        { className: 'sm-line' },
        h(Title, { item, id: titleId }),
        item.state && h('span', { className: 'sm-state' }, say(item.state)),
        item.at !== null && h(When, { at: item.at }),
      )
      const asks = urgent || item.actions.some(action => action.primary)
      const passage = { text: body, lines: asks ? 12 : 3, details: item.details, cut: item.cut, open, setOpen }
      return h(
        'li',
        { className: 'sm-item', 'data-item': item.id, 'data-tone': item.tone, 'data-asks': asks || undefined },
        line,
        note && h('p', { className: 'sm-note', title: note }, note),
        item.after.length > 0 && h(After, { items: item.after }),
        body && h('div', { className: 'sm-body' }, h(Passage, passage)),
        item.actions.length > 0 && h(Buttons, { item, titleId, press }),
        problem && h(Failed, { problem, close: closeProblem }),
      )
    }

    return { ItemView }
  },
})
