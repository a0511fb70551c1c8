// What all else builds on: words in two languages, requests to the bridge, state that outlives a view, and slots.
// `Kit` in types.d.ts says what each does.
/** @import { ComponentProps } from 'react' */
/** @import { Answer, Dsh, Kit, KitFactory } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.kit.js',
  /** @type {KitFactory} */
  factory: require => ctx => {
    const React = require('react')
    const { createElement: h, useCallback, useEffect, useState, useSyncExternalStore } = React
    const bundle = 'dsh-session-messaging-py'
    const TIMEOUT_MS = 30_000
    /** Saving the main row restarts it, so a short silence is no fault. */
    const RESTART_MS = 10_000
    /** A request is repeated so seldom that it takes no more than this share of the time. */
    const BUSY_SHARE = 0.05
    const LONGEST_PAUSE_MS = 10_000
    const WORDS = {
      reconnecting: { en: 'reconnecting', zh: '正在重新连接' },
      unreachable: { en: 'DSH is not answering', zh: 'DSH 没有响应' },
      broken: {
        en: 'Session messaging could not draw this. Reload the page.',
        zh: '会话消息无法显示这部分内容，请刷新页面。',
      },
    }

    /** @type {Kit['say']} */
    const say = text => ctx.locale.resolveText(text)

    const language = () => say({ en: 'en', zh: 'zh' })

    /** @param {() => void} listener */
    const watchLanguage = listener => ctx.locale.subscribe(listener)

    /** When DSH stopped answering, or 0 while it answers. */
    let silentSince = 0

    /** @type {Kit['ask']} */
    async function ask(request, params) {
      try {
        const response = await fetch('api/session-messaging/page', {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify({ request, params, language: language() }),
          signal: AbortSignal.timeout(TIMEOUT_MS),
        })
        const answer = await response.json()
        silentSince = 0
        return answer
      } catch {
        silentSince ||= Date.now()
        const isBrief = Date.now() - silentSince < RESTART_MS
        return /** @type {Dsh} */ (isBrief ? { starting: WORDS.reconnecting } : { down: WORDS.unreachable })
      }
    }

    /**
     * Polls, because an open event stream would take one of the browser's six connections.
     * @type {Kit['useAnswer']}
     */
    const useAnswer = (request, params, everyMs) => {
      const key = JSON.stringify(params)
      const [latest, setLatest] = useState(/** @type {Answer<typeof request> | undefined} */ (undefined))
      const [round, setRound] = useState(0)
      const refresh = useCallback(() => setRound(round => round + 1), [])
      useEffect(() => {
        if (!everyMs) return
        let live = true
        let timer = 0
        const poll = async () => {
          const began = Date.now()
          const answer = document.hidden ? undefined : await ask(request, params)
          if (!live) return
          if (answer) setLatest(answer)
          const pause = Math.min((Date.now() - began) / BUSY_SHARE, LONGEST_PAUSE_MS)
          timer = setTimeout(poll, answer?.starting || answer?.down ? everyMs : Math.max(everyMs, pause))
        }
        poll()
        return () => {
          live = false
          clearTimeout(timer)
        }
      }, [request, key, everyMs, round])
      return [latest, refresh]
    }

    /** @type {Kit['kept']} */
    function kept(initial, storage, name) {
      const key = `${bundle}:${name}`
      const stored = storage?.getItem(key)
      let value = stored ? JSON.parse(stored) : initial
      /** @type {Set<() => void>} */
      const listeners = new Set()

      /** @param {() => void} listener */
      function subscribe(listener) {
        listeners.add(listener)
        return () => void listeners.delete(listener)
      }

      return {
        get: () => value,
        use: () => useSyncExternalStore(subscribe, () => value),
        set(next) {
          value = next
          for (const listener of listeners) listener()
          storage?.setItem(key, JSON.stringify(next))
        },
      }
    }

    /** @type {Kit['Quiet']} */
    const Quiet = ({ text, role }) => h('p', { className: 'sm-quiet', role }, say(text))

    /** @extends {React.Component<ComponentProps<Kit['Guard']>>} */
    class Guard extends React.Component {
      state = { broken: false }

      static getDerivedStateFromError = () => ({ broken: true })

      /** @param {Error} error */
      componentDidCatch(error) {
        console.error('session-messaging:', error)
      }

      render() {
        if (!this.state.broken) return this.props.children
        return this.props.fallback ?? h(Quiet, { text: WORDS.broken })
      }
    }

    /** @type {Kit['slot']} */
    const slot = ({ slots }, options, View, Fallback) => {
      /** @param {Dsh} props */
      function Guarded(props) {
        useSyncExternalStore(watchLanguage, () => ctx.locale.getSnapshot())
        return h(Guard, { fallback: Fallback && h(Fallback, props) }, h(View, props))
      }
      slots.inject(options.name, () => slots.register(options, Guarded))
      return Guarded
    }

    /** @type {Kit['teamwork']} */
    const teamwork = {
      id: 'session-messaging-teamwork',
      only: kept(/** @type {string | null} */ (null)),
      open(session) {
        teamwork.only.set(session)
        ctx.get('layout').selectPanel(teamwork.id)
      },
    }

    return {
      bundle,
      h,
      say,
      language,
      ask,
      useAnswer,
      kept,
      slot,
      Guard,
      Quiet,
      teamwork,
      openSession: session => ctx.get('uiWorkspace').openSession(session),
      openSettings: () => ctx.get('pluginNavigation')?.openBundle(bundle),
    }
  },
})
