// The right-sidebar tab and its header button. It draws the values of sidebar.py, and knows no feature.
/** @import { Action, Answer, Dsh, Failure, FeatureFactory, Item, Section, Words } from './types.js' */
/** @typedef {(item: string, action: string) => Promise<void>} Press */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.sidebar.js',
  /** @type {FeatureFactory} */
  factory: require => kit => ({
    inject: ['slots', 'sidebarRight', 'sidebarRightTabs', 'uiWorkspace'],
    apply(ctx) {
      const { bundle, h, say, language, ask, useAnswer, hasTrouble, slot, Guard, Fold, Problems, Quiet, Icon } = kit
      const { useId, useRef, useState } = require('react')
      const KIND = 'sessionMessaging'
      const TAB_MS = 1000
      const BUTTON_MS = 3000
      /** @type {{ name: Intl.RelativeTimeFormatUnit, seconds: number }[]} */
      const UNITS = [
        { name: 'day', seconds: 86400 },
        { name: 'hour', seconds: 3600 },
        { name: 'minute', seconds: 60 },
      ]
      const WORDS = {
        title: { en: 'Session messages', zh: '会话消息' },
        tab: { en: 'Messages', zh: '消息' },
        about: { en: 'Other sessions, messages and approvals', zh: '其他会话、往来消息与待批事项' },
        all: { en: 'All', zh: '全部' },
        filter: { en: 'Filter by state', zh: '按状态筛选' },
        now: { en: 'now', zh: '刚刚' },
        loading: { en: 'Loading…', zh: '加载中…' },
        nothing: { en: 'Only top-level sessions send and receive messages.', zh: '只有顶层会话可以收发消息。' },
        /** @param {number} count */
        waiting: count => ({ en: `${count} waiting for your decision`, zh: `${count} 项等你决定` }),
        trouble: { en: 'Something is not working', zh: '有功能无法工作' },
      }

      /** @param {number} seconds From now. The past is negative. */
      function relativeTime(seconds) {
        const unit = UNITS.find(unit => Math.abs(seconds) >= unit.seconds)
        if (!unit) return say(WORDS.now)
        const formatter = new Intl.RelativeTimeFormat(language(), { style: 'narrow' })
        return formatter.format(Math.trunc(seconds / unit.seconds), unit.name)
      }

      /** @param {{ at: number }} props */
      function When({ at }) {
        const date = new Date(at * 1000)
        const text = relativeTime(at - Date.now() / 1000)
        return h('time', { dateTime: date.toISOString(), title: date.toLocaleString(language()) }, text)
      }

      /** @param {{ item: Item, id: string }} props */
      function Title({ item, id }) {
        const title = say(item.title)
        if (!item.link) return h('span', { id, className: 'sm-title', title }, title)
        const onClick = () => ctx.uiWorkspace.openSession(item.link)
        return h('button', { id, type: 'button', className: 'sm-title sm-link', title, onClick }, title)
      }

      /** @param {{ item: Item, press: Press }} props */
      function ItemView({ item, press }) {
        const [busy, setBusy] = useState(false)
        const titleId = useId()

        /** @param {Action} action */
        function act(action) {
          if (busy) return
          setBusy(true)
          press(item.id, action.id).finally(() => setBusy(false))
        }

        const line = h(
          'div',
          { className: 'sm-line' },
          h(Title, { item, id: titleId }),
          item.state && h('span', { className: 'sm-state' }, say(item.state)),
          item.at !== null && h(When, { at: item.at }),
        )
        const note = say(item.note)
        const buttons = item.actions.map(action =>
          h(
            'button',
            {
              key: action.id,
              type: 'button',
              className: 'sm-button',
              'data-primary': action.primary || undefined,
              'aria-describedby': titleId,
              'aria-disabled': busy,
              onClick: () => act(action),
            },
            say(action.label),
          ),
        )
        const asks = item.actions.some(action => action.primary)
        return h(
          'li',
          { className: 'sm-item', 'data-item': item.id, 'data-tone': item.tone, 'data-asks': asks || undefined },
          line,
          note && h('p', { className: 'sm-note' }, note),
          item.body && h('div', { className: 'sm-body' }, h(Fold, { lines: 3 }, item.body)),
          buttons.length > 0 && h('div', { className: 'sm-actions' }, buttons),
        )
      }

      /** @param {{ items: Item[] }} props */
      const Count = ({ items }) => h('span', { className: 'sm-count' }, items.length)

      /**
       * The states among the items, by their English names.
       * @param {Item[]} items
       */
      function statesOf(items) {
        /** @type {Map<string, Words>} */
        const states = new Map()
        for (const { state } of items) {
          if (state) states.set(state.en, state)
        }
        return states
      }

      /**
       * @param {Item[]} items
       * @param {string | null} state Null means any.
       */
      const inState = (items, state) => items.filter(item => state === null || item.state?.en === state)

      /** @param {{ items: Item[], filter: string | null, choose: (state: string | null) => void }} props */
      function Filters({ items, filter, choose }) {
        /** @type {[string | null, Words][]} */
        const choices = [[null, WORDS.all], ...statesOf(items)]
        const chips = choices.map(([state, label]) =>
          h(
            'button',
            {
              key: state ?? '',
              type: 'button',
              className: 'sm-chip',
              'aria-pressed': state === filter,
              onClick: () => choose(state),
            },
            say(label),
            ' ',
            h(Count, { items: inState(items, state) }),
          ),
        )
        return h('div', { className: 'sm-chips', role: 'group', 'aria-label': say(WORDS.filter) }, chips)
      }

      /** @param {{ section: Section, press: Press }} props */
      function SectionView({ section, press }) {
        const [open, setOpen] = useState(true)
        const [chosen, choose] = useState(/** @type {string | null} */ (null))
        const id = useId()
        const { items } = section
        const states = statesOf(items)
        const hasFilters = section.filters && states.size > 1
        const filter = hasFilters && chosen !== null && states.has(chosen) ? chosen : null

        const heading = h(
          'button',
          {
            type: 'button',
            className: 'sm-heading',
            'aria-expanded': open,
            'aria-controls': id,
            onClick: () => setOpen(!open),
          },
          h(Icon, { name: 'chevron', size: 12 }),
          say(section.title),
          ' ',
          items.length > 0 && h(Count, { items }),
        )
        const rows = inState(items, filter).map(item => h(ItemView, { key: item.id, item, press }))
        const content = h(
          'div',
          { id, hidden: !open },
          hasFilters && h(Filters, { items, filter, choose }),
          items.length === 0 && section.empty && h(Quiet, { text: section.empty }),
          h('ul', null, rows),
        )
        return h('section', { className: 'sm-section', 'data-section': section.id }, h('h3', null, heading), content)
      }

      /** @param {{ session: string, visible: boolean }} props */
      function Panel({ session, visible }) {
        const [answer, refresh] = useAnswer('sidebar', { session }, visible && TAB_MS)
        const [pressed, setPressed] = useState(/** @type {Failure} */ ({}))
        const panel = useRef(/** @type {HTMLElement | null} */ (null))

        /** @type {(section: string) => Press} */
        const pressIn = section => async (item, action) => {
          setPressed(await ask('press', { session, section, item, action }))
          // The button is about to go, and would take the keyboard's place with it.
          if (panel.current?.contains(document.activeElement)) panel.current.focus({ preventScroll: true })
          refresh()
        }

        const sections = answer?.sections?.map(section =>
          h(Guard, { key: section.id }, h(SectionView, { section, press: pressIn(section.id) })),
        )
        return h(
          'div',
          { className: 'sm-panel', ref: panel, tabIndex: -1, role: 'region', 'aria-label': say(WORDS.title) },
          h(Problems, { answer }),
          pressed.error && h(Problems, { answer: pressed }),
          !answer && h(Quiet, { text: WORDS.loading }),
          sections?.length === 0 && !hasTrouble(answer) && h(Quiet, { text: WORDS.nothing }),
          sections,
        )
      }

      /** @param {{ sessionId: string, useTabInfo: Dsh }} props */
      function Tab({ sessionId, useTabInfo }) {
        const { visible } = useTabInfo().tab
        return h(Panel, { key: sessionId, session: sessionId, visible })
      }

      const TabTitle = () => [
        h(Icon, { key: 'icon', name: 'messages', size: 14 }),
        h('span', { key: 'name', className: 'sm-tab' }, say(WORDS.tab)),
      ]

      /**
       * What the header button says. Trouble comes before decisions.
       * @param {Answer<'attention'>} [answer]
       */
      function newsOf(answer) {
        if (hasTrouble(answer)) return { tooltip: WORDS.trouble, badge: '!' }
        if (answer?.count) return { tooltip: WORDS.waiting(answer.count), badge: answer.count }
        return { tooltip: WORDS.title }
      }

      /** @param {{ sessionId: string }} props */
      function HeaderButton({ sessionId }) {
        const [answer] = useAnswer('attention', { session: sessionId }, BUTTON_MS)
        const { tooltip, badge } = newsOf(answer)
        const onClick = () => ctx.sidebarRight.openTab(KIND)
        return h(
          'button',
          { type: 'button', className: 'sm-opener', 'aria-label': say(WORDS.title), title: say(tooltip), onClick },
          h(Icon, { name: 'messages' }),
          badge && h('span', { className: 'sm-badge' }, badge),
        )
      }

      const title = () => say(WORDS.title)
      const guideEntry = {
        id: KIND,
        order: 50,
        title,
        description: () => say(WORDS.about),
        /** @param {{ size: number }} props */
        icon: ({ size }) => h(Icon, { name: 'messages', size }),
      }
      ctx.effect(() => ctx.sidebarRightTabs.register({ id: bundle, kind: KIND, title, guide: [guideEntry] }))
      slot(ctx, { name: 'sidebar.right.pane.tab', key: bundle }, Tab)
      slot(ctx, { name: 'sidebar.right.pane.tab.title', key: bundle }, TabTitle)
      slot(ctx, { name: 'conversation.session.header.utilities', id: bundle, order: -4 }, HeaderButton)
    },
  }),
})
