// What the features share: words in two languages, requests to the bridge, and a few small components.
// `Kit` in types.d.ts says what each does.
/** @import { ComponentProps, FocusEvent } from 'react' */
/** @import { Answer, Dsh, Kit, KitFactory, Text, Tone } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.kit.js',
  /** @type {KitFactory} */
  factory: require => ctx => {
    const React = require('react')
    const { createElement: h, useCallback, useEffect, useLayoutEffect, useRef, useState, useSyncExternalStore } = React
    const TIMEOUT_MS = 30_000
    const WORDS = {
      down: { en: 'Session messaging is not running', zh: '会话消息未在运行' },
      downCure: {
        en: 'It keeps trying by itself, and no accepted message is lost. If this lasts, switch it off and on under Plugins or, with the Python package, run “session-messaging doctor”.',
        zh: '它会自动重试，已接受的消息不会丢失。如果一直如此，请在「插件」页关闭再打开它；装有 Python 包的用户也可运行“session-messaging doctor”。',
      },
      unreachable: { en: 'DSH is not answering', zh: 'DSH 没有响应' },
      failed: { en: 'That did not work', zh: '操作未成功' },
      broken: {
        en: 'Session messaging could not draw this. Reload the page.',
        zh: '会话消息无法显示这部分内容，请刷新页面。',
      },
      /** @param {string} row */
      fault: row => ({ en: `“${row}” is switched on but not working`, zh: `「${row}」已开启，但无法工作` }),
      more: { en: 'Show more', zh: '展开' },
      less: { en: 'Show less', zh: '收起' },
    }
    const ICONS = {
      messages:
        'M3.5 2h5a2 2 0 0 1 2 2v2.5a2 2 0 0 1-2 2H4.5l-3 2.2V4a2 2 0 0 1 2-2zM12.5 5.5a2 2 0 0 1 2 2v6.7l-3-2.2h-4a2 2 0 0 1-1.73-1',
      chevron: 'm6 4 4 4-4 4',
    }

    /** @type {Kit['say']} */
    const say = text => ctx.locale.resolveText(text)

    const language = () => say({ en: 'en', zh: 'zh' })

    /** @param {() => void} listener */
    const watchLanguage = listener => ctx.locale.subscribe(listener)

    /** @type {Kit['ask']} */
    const ask = (request, params) =>
      fetch('api/session-messaging/page', {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ request, params }),
        signal: AbortSignal.timeout(TIMEOUT_MS),
      })
        .then(response => response.json())
        .catch(() => ({ down: WORDS.unreachable }))

    /**
     * Polls, because an open event stream would take one of the browser's six connections.
     * @type {Kit['useAnswer']}
     */
    const useAnswer = (request, params, everyMs) => {
      const key = JSON.stringify(params)
      const [latest, setLatest] = useState(/** @type {{ key: string, answer: Answer<typeof request> } | null} */ (null))
      const [round, setRound] = useState(0)
      const refresh = useCallback(() => setRound(round => round + 1), [])
      useEffect(() => {
        if (!everyMs) return
        let live = true
        let timer = 0
        const poll = async () => {
          const answer = document.hidden ? undefined : await ask(request, params)
          if (!live) return
          if (answer) setLatest({ key, answer })
          timer = setTimeout(poll, everyMs)
        }
        poll()
        return () => {
          live = false
          clearTimeout(timer)
        }
      }, [request, key, everyMs, round])
      return [latest?.key === key ? latest.answer : undefined, refresh]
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

    /**
     * Whether the element that gets the returned ref is more than a line taller than `lines`.
     * @param {number} lines
     */
    function useOverflow(lines) {
      const ref = useRef(/** @type {HTMLElement | null} */ (null))
      const [overflows, setOverflows] = useState(false)
      useLayoutEffect(() => {
        const element = /** @type {HTMLElement} */ (ref.current)
        function measure() {
          const lineHeight = parseFloat(getComputedStyle(element).lineHeight)
          setOverflows(element.offsetHeight > (lines + 1) * lineHeight)
        }
        const observer = new ResizeObserver(measure)
        observer.observe(element)
        measure()
        return () => observer.disconnect()
      }, [lines])
      return { ref, overflows }
    }

    /** @type {Kit['Fold']} */
    const Fold = ({ lines, children }) => {
      const { ref, overflows } = useOverflow(lines)
      const [open, setOpen] = useState(false)

      /** @param {FocusEvent} event */
      function onFocus({ target }) {
        if (target.matches(':focus-visible')) setOpen(true)
      }

      const clipping = overflows && !open ? { 'data-folded': true, style: { maxHeight: `${lines}lh` } } : {}
      const content = h('div', { onFocus, ...clipping }, h('div', { ref }, children))
      const toggle = h(
        'button',
        { type: 'button', className: 'sm-link sm-more', 'aria-expanded': open, onClick: () => setOpen(!open) },
        say(open ? WORDS.less : WORDS.more),
      )
      return h('div', { className: 'sm-fold' }, content, overflows && toggle)
    }

    /** @param {{ tone: Tone, title: Text, lines: Text[] }} props */
    function Alert({ tone, title, lines }) {
      return h(
        'div',
        { className: 'sm-alert', role: 'alert', 'data-tone': tone },
        h('strong', null, say(title)),
        ...lines.map(line => h('p', null, say(line))),
      )
    }

    /**
     * An error without its leading `[code]`, and with a capital letter.
     * @param {string} text
     */
    const sentence = text => text.replace(/^\[\w+\] /, '').replace(/^./, first => first.toUpperCase())

    /** @type {Kit['hasTrouble']} */
    const hasTrouble = ({ down, faults = [], lacking = [] } = {}) =>
      Boolean(down) || faults.length > 0 || lacking.length > 0

    /** @type {Kit['Problems']} */
    const Problems = ({ answer = {} }) => {
      const { down, error, faults = [], lacking = [] } = answer
      if (down) return h(Alert, { tone: 'warning', title: WORDS.down, lines: [sentence(say(down)), WORDS.downCure] })
      if (error) return h(Alert, { tone: 'bad', title: WORDS.failed, lines: [sentence(error)] })
      return [
        ...faults.map(({ row, text }) => h(Alert, { key: row, tone: 'bad', title: WORDS.fault(row), lines: [text] })),
        ...lacking.map(({ title, text }) => h(Alert, { key: title.en, tone: 'bad', title, lines: [text] })),
      ]
    }

    /** @type {Kit['Icon']} */
    const Icon = ({ name, size = 16 }) =>
      h(
        'svg',
        { className: `sm-icon sm-icon-${name}`, width: size, height: size, viewBox: '0 0 16 16', 'aria-hidden': true },
        h('path', { d: ICONS[name] }),
      )

    const bundle = 'dsh-session-messaging-py'
    return { bundle, h, say, language, ask, useAnswer, hasTrouble, slot, Guard, Fold, Problems, Quiet, Icon }
  },
})
