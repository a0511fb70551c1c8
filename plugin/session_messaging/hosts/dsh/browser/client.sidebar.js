// The right-sidebar tab and its header button. It draws the values of sidebar.py, and knows no feature.
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.sidebar.js',
  factory: require => ({ h, say, ask, useAnswer, slot, Guard, Fold, Problems, Icon, bundle }) => ({
    inject: ['slots', 'sidebarRight', 'sidebarRightTabs', 'uiWorkspace'],
    apply(ctx) {
      const { useId, useRef, useState } = require('react')
      const KIND = 'sessionMessaging', TAB_MS = 1000, BUTTON_MS = 3000
      const UNITS = [['day', 86400], ['hour', 3600], ['minute', 60]]
      const WORDS = {
        title: { en: 'Session messages', zh: '会话消息' },
        tab: { en: 'Messages', zh: '消息' },
        about: { en: 'Other sessions, messages and approvals', zh: '其他会话、往来消息与待批事项' },
        all: { en: 'All', zh: '全部' },
        filter: { en: 'Filter by state', zh: '按状态筛选' },
        now: { en: 'now', zh: '刚刚' },
        loading: { en: 'Loading…', zh: '加载中…' },
        nothing: { en: 'Only top-level sessions send and receive messages.', zh: '只有顶层会话可以收发消息。' },
        waiting: count => ({ en: `${count} waiting for your decision`, zh: `${count} 项等你决定` }),
        trouble: { en: 'Something is not working', zh: '有功能无法工作' },
      }

      function When({ at }) {
        const language = say({ en: 'en', zh: 'zh' }), seconds = at - Date.now() / 1000, date = new Date(at * 1000)
        const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? []
        return h('time', { dateTime: date.toISOString(), title: date.toLocaleString(language) },
          unit ? new Intl.RelativeTimeFormat(language, { style: 'narrow' }).format(Math.trunc(seconds / size), unit) : say(WORDS.now))
      }

      function Item({ item, press }) {
        const [busy, setBusy] = useState(false), id = useId(), title = say(item.title), note = say(item.note)
        const act = action => {
          if (busy) return
          setBusy(true)
          press(item.id, action.id).finally(() => setBusy(false))
        }
        return h('li', { className: 'sm-item', 'data-item': item.id, 'data-tone': item.tone, 'data-asks': item.actions.some(action => action.primary) || undefined },
          h('div', { className: 'sm-line' },
            item.link
              ? h('button', { id, type: 'button', className: 'sm-title sm-link', title, onClick: () => ctx.uiWorkspace.openSession(item.link) }, title)
              : h('span', { id, className: 'sm-title', title }, title),
            item.state && h('span', { className: 'sm-state' }, say(item.state)),
            item.at != null && h(When, { at: item.at })),
          note && h('p', { className: 'sm-note' }, note),
          item.body && h('div', { className: 'sm-body' }, h(Fold, { lines: 3 }, item.body)),
          item.actions.length > 0 && h('div', { className: 'sm-actions' }, item.actions.map(action => h('button', {
            key: action.id, type: 'button', className: 'sm-button', 'data-primary': action.primary || undefined,
            'aria-describedby': id, 'aria-disabled': busy, onClick: () => act(action),
          }, say(action.label)))))
      }

      function Section({ section, press }) {
        const [open, setOpen] = useState(true), [chosen, setChosen] = useState(), id = useId()
        const states = new Map(section.items.filter(item => section.filters && item.state).map(({ state }) => [state.en, state]))
        const filter = states.size > 1 && states.has(chosen) ? chosen : undefined
        const having = state => section.items.filter(item => state === undefined || item.state?.en === state)
        const chip = (state, label) => h('button', { key: state ?? '', type: 'button', className: 'sm-chip', 'aria-pressed': state === filter, onClick: () => setChosen(state) },
          say(label), ' ', h('span', { className: 'sm-count' }, having(state).length))
        return h('section', { className: 'sm-section', 'data-section': section.id },
          h('h3', null, h('button', { type: 'button', className: 'sm-heading', 'aria-expanded': open, 'aria-controls': id, onClick: () => setOpen(!open) },
            h(Icon, { name: 'chevron', size: 12 }), say(section.title), ' ',
            section.items.length > 0 && h('span', { className: 'sm-count' }, section.items.length))),
          h('div', { id, hidden: !open },
            states.size > 1 && h('div', { className: 'sm-chips', role: 'group', 'aria-label': say(WORDS.filter) },
              chip(undefined, WORDS.all), [...states].map(([state, label]) => chip(state, label))),
            section.items.length === 0 && h('p', { className: 'sm-quiet' }, say(section.empty)),
            h('ul', null, having(filter).map(item => h(Item, { key: item.id, item, press })))))
      }

      function Panel({ session, visible }) {
        const [answer, refresh] = useAnswer('sidebar', { session }, visible && TAB_MS)
        const [pressed, setPressed] = useState(), panel = useRef()
        const press = section => async (item, action) => {
          setPressed(await ask('press', { session, section, item, action }))
          // The button is about to go, and would take the keyboard's place with it.
          if (panel.current?.contains(document.activeElement)) panel.current.focus({ preventScroll: true })
          refresh()
        }
        return h('div', { className: 'sm-panel', ref: panel, tabIndex: -1, role: 'region', 'aria-label': say(WORDS.title) },
          h(Problems, { answer }),
          pressed?.error && h(Problems, { answer: pressed }),
          !answer && h('p', { className: 'sm-quiet' }, say(WORDS.loading)),
          answer?.sections?.length === 0 && answer.faults.length === 0 && h('p', { className: 'sm-quiet' }, say(WORDS.nothing)),
          answer?.sections?.map(section => h(Guard, { key: section.id }, h(Section, { section, press: press(section.id) }))))
      }

      function Button({ sessionId }) {
        const [{ count = 0, down, faults = [] } = {}] = useAnswer('attention', { session: sessionId }, BUTTON_MS)
        const news = down || faults.length > 0 ? WORDS.trouble : count > 0 && WORDS.waiting(count)
        return h('button', {
          type: 'button', className: 'sm-opener', 'aria-label': say(WORDS.title), title: say(news || WORDS.title), onClick: () => ctx.sidebarRight.openTab(KIND),
        }, h(Icon, { name: 'messages' }), news && h('span', { className: 'sm-badge' }, news === WORDS.trouble ? '!' : count))
      }

      const title = () => say(WORDS.title), icon = ({ size }) => h(Icon, { name: 'messages', size })
      ctx.effect(() => ctx.sidebarRightTabs.register({
        id: bundle, kind: KIND, title, guide: [{ id: KIND, order: 50, title, description: () => say(WORDS.about), icon }],
      }))
      slot(ctx, { name: 'sidebar.right.pane.tab', key: bundle }, ({ sessionId, useTabInfo }) =>
        h(Panel, { key: sessionId, session: sessionId, visible: useTabInfo().tab.visible }))
      slot(ctx, { name: 'sidebar.right.pane.tab.title', key: bundle }, () => [h(Icon, { key: 'icon', name: 'messages', size: 14 }), h('span', { key: 'name', className: 'sm-tab' }, say(WORDS.tab))])
      slot(ctx, { name: 'conversation.session.header.utilities', id: bundle, order: -4 }, Button)
    },
  }),
})
