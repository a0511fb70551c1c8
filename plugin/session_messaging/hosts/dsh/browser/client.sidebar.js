// The right-sidebar tab, which is the short view for one session, and its header button.
/** @import { Answer, Dsh, FeatureFactory } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.sidebar.js',
  /** @type {FeatureFactory} */
  factory: () => kit => ({
    inject: ['slots', 'sidebarRight', 'sidebarRightTabs', 'uiWorkspace'],
    apply(ctx) {
      const { bundle, h, say, ask, useAnswer, usePause, countTroubles, slot, teamwork } = kit
      const { Icon, Paused, Problems, Quiet, Sections } = kit
      const KIND = 'sessionMessaging'
      const TAB_MS = 1000
      const BUTTON_MS = 3000
      const WORDS = {
        title: { en: 'Session messages', zh: '会话消息' },
        tab: { en: 'Messages', zh: '消息' },
        about: { en: 'Other sessions, messages and approvals', zh: '其他会话、往来消息与待批事项' },
        teamwork: { en: 'Open in Teamwork', zh: '在「协作」中查看' },
        loading: { en: 'Loading…', zh: '加载中…' },
        nothing: { en: 'Only top-level sessions send and receive messages.', zh: '只有顶层会话可以收发消息。' },
        /** @param {number} count */
        waiting: count => ({ en: `${count} waiting for you`, zh: `${count} 项等你处理` }),
        trouble: { en: 'Something is not working', zh: '有功能无法工作' },
      }
      const useChoices = kit.choicesOf('sidebar')

      /** @param {{ session: string, visible: boolean }} props */
      function Panel({ session, visible }) {
        const choices = useChoices(session)
        const [answer, refresh] = useAnswer('sidebar', { session, selections: choices.selections }, visible && TAB_MS)
        const pause = usePause(true, refresh)
        const link = h(
          'button',
          { type: 'button', className: 'sm-link sm-onward', onClick: () => teamwork.open(session) },
          say(WORDS.teamwork),
          h(Icon, { name: 'chevron', size: 12 }),
        )
        const isOutsider = answer?.sections?.length === 0 && answer.troubles?.length === 0
        return h(
          'div',
          { className: 'sm-panel', role: 'region', 'aria-label': say(WORDS.title) },
          link,
          answer?.paused && h(Paused, null, h('div', { className: 'sm-actions' }, pause.button)),
          pause.failure,
          h(Problems, { answer, linked: true }),
          !answer && h(Quiet, { text: WORDS.loading }),
          isOutsider && h(Quiet, { text: WORDS.nothing }),
          h(Sections, {
            sections: answer?.sections ?? [],
            choices,
            press: button => ask('press', { ...button, session }),
            refresh,
          }),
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
        if (countTroubles(answer)) return { tooltip: WORDS.trouble, badge: '!' }
        if (answer?.count) return { tooltip: WORDS.waiting(answer.count), badge: answer.count }
        return { tooltip: WORDS.title }
      }

      /** @param {{ session: string }} props */
      function Opener({ session }) {
        const [answer] = useAnswer('attention', { session }, BUTTON_MS)
        const { tooltip, badge } = newsOf(answer)
        const onClick = () => ctx.sidebarRight.openTab(KIND)
        return h(
          'button',
          { type: 'button', className: 'sm-opener', 'aria-label': say(WORDS.title), title: say(tooltip), onClick },
          h(Icon, { name: 'messages' }),
          badge && h('span', { className: 'sm-badge' }, badge),
        )
      }

      /** @param {{ sessionId: string }} props */
      const HeaderButton = ({ sessionId }) => h(Opener, { key: sessionId, session: sessionId })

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
