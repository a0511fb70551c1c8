// The Teamwork page, for all sessions, and the count on its entry in the left navigation.
/** @import { FeatureFactory, Part, Press } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.teamwork.js',
  /** @type {FeatureFactory} */
  factory: require => kit => ({
    inject: ['slots', 'layout', 'uiWorkspace'],
    apply(ctx) {
      const { h, say, ask, kept, useAnswer, usePause, countTroubles, slot, teamwork } = kit
      const { Icon, Paused, Problems, Quiet, Sections } = kit
      const { useEffect, useRef } = require('react')
      const PAGE_MS = 2000
      const COUNT_MS = 3000
      const MAX_BADGE = 99
      const WORDS = {
        title: { en: 'Teamwork', zh: '协作' },
        needsYou: { en: 'Needs you', zh: '需要你处理' },
        nothing: { en: 'Nothing needs you.', zh: '没有需要你处理的事。' },
        loading: { en: 'Loading…', zh: '加载中…' },
        paused: { en: 'paused', zh: '已暂停' },
        everyone: { en: 'Show all sessions', zh: '显示所有会话' },
        /** @param {string} name */
        only: name => ({ en: `Only “${name}”`, zh: `仅「${name}」` }),
        /** @param {number} count */
        waiting: count => ({ en: `${count} waiting for you`, zh: `${count} 项等你处理` }),
      }
      const PARTS = { work: { en: 'Work', zh: '工作' }, history: { en: 'History', zh: '历史' } }
      const useChoices = kit.choicesOf('teamwork')
      const chosenPart = kept(/** @type {Part} */ ('work'), localStorage, 'part')
      const news = kept({ count: 0, paused: false })
      const isEntryOnShow = kept(true)
      /** Rises with each press, so that the count follows at once. */
      const presses = kept(0)

      /** @param {{ part: Part }} props */
      function Parts({ part }) {
        const buttons = Object.entries(PARTS).map(([id, label]) => {
          const onClick = () => chosenPart.set(/** @type {Part} */ (id))
          return h(
            'button',
            { key: id, type: 'button', className: 'sm-part', 'aria-pressed': id === part, onClick },
            say(label),
          )
        })
        return h('h2', null, buttons)
      }

      /** @param {{ name: string }} props */
      const Only = ({ name }) =>
        h(
          'button',
          {
            type: 'button',
            className: 'sm-chip sm-only',
            title: say(WORDS.everyone),
            onClick: () => teamwork.only.set(null),
          },
          say(WORDS.only(name)),
          h(Icon, { name: 'close', size: 12 }),
        )

      /** @param {Press} button */
      const press = button => ask('press', button)

      function Page() {
        const [part, session] = [chosenPart.use(), teamwork.only.use()]
        const choices = useChoices(session)
        const [answer, askAgain] = useAnswer('overview', { part, session, selections: choices.selections }, PAGE_MS)

        function refresh() {
          askAgain()
          presses.set(presses.get() + 1)
        }

        const pause = usePause(Boolean(answer?.paused), refresh)
        const lists = { choices, refresh, press }
        const isCalm = answer?.urgent?.length === 0 && !countTroubles(answer)
        const content = h(
          'div',
          { className: 'sm-page-content' },
          h('header', null, h('h1', null, say(WORDS.title)), answer?.urgent && pause.button),
          pause.failure,
          answer?.paused && h(Paused),
          h('h2', null, say(WORDS.needsYou)),
          h(Problems, { answer, linked: true }),
          !answer && h(Quiet, { text: WORDS.loading }),
          isCalm && h(Quiet, { text: WORDS.nothing }),
          h(Sections, { ...lists, sections: answer?.urgent ?? [] }),
          h('div', { className: 'sm-parts' }, h(Parts, { part }), answer?.only && h(Only, { name: say(answer.only) })),
          h(Sections, { ...lists, key: `${part} ${session}`, sections: answer?.sections ?? [] }),
        )
        return h('div', { className: 'sm-page', role: 'region', 'aria-label': say(WORDS.title) }, content)
      }

      function Badge() {
        const { count, paused } = news.use()
        if (count) return h('span', { className: 'sm-badge' }, count > MAX_BADGE ? `${MAX_BADGE}+` : count)
        return paused && h('span', { className: 'sm-badge', 'data-paused': true }, h(Icon, { name: 'pause', size: 10 }))
      }

      /** @param {{ size: number }} props */
      function Entry({ size }) {
        const ref = useRef(/** @type {HTMLElement | null} */ (null))
        useEffect(() => {
          const observer = new IntersectionObserver(changes =>
            isEntryOnShow.set(Boolean(changes.at(-1)?.isIntersecting)),
          )
          observer.observe(/** @type {HTMLElement} */ (ref.current))
          return () => {
            observer.disconnect()
            isEntryOnShow.set(false)
          }
        }, [])
        return h('span', { ref, className: 'sm-entry' }, h(Icon, { name: 'messages', size }), h(Badge))
      }

      /**
       * It is always mounted, so it fetches the count. It also shows that where DSH hides the navigation, as its
       * desktop app does in a narrow window, and tells a screen reader.
       */
      function Watcher() {
        const [answer, askAgain] = useAnswer('attention', {}, COUNT_MS)
        const pressed = presses.use()
        useEffect(() => {
          if (pressed) askAgain()
        }, [pressed])
        useEffect(() => {
          if (!answer || answer.starting) return
          news.set({ count: (answer.count ?? 0) + countTroubles(answer), paused: Boolean(answer.paused) })
        }, [answer])
        const { count, paused } = news.use()
        const isHidden = !isEntryOnShow.use()
        const facts = [count > 0 && say(WORDS.waiting(count)), paused && say(WORDS.paused)].filter(Boolean)
        const text = facts.length > 0 ? [say(WORDS.title), ...facts].join(' · ') : ''
        const button = h('button', { type: 'button', className: 'sm-button', onClick: () => teamwork.open(null) }, text)
        return h(
          'div',
          { className: isHidden && text ? 'sm-floating' : 'sm-unseen', 'aria-live': 'polite' },
          isHidden && text ? button : text,
        )
      }

      slot(ctx, { name: 'main', key: teamwork.id }, Page)
      slot(ctx, { name: 'sidebar.panellist', id: teamwork.id, order: 20, label: () => say(WORDS.title) }, Entry)
      slot(ctx, { name: 'shell.overlay', id: teamwork.id }, Watcher)
    },
  }),
})
