// What the features share: words in two languages, requests to the bridge, and a few small components.
/** @typedef {{ en: string, zh: string } | string} Text */
/** @typedef {{ down?: Text, error?: string, faults?: { row: string, text: string }[], [key: string]: any }} Answer */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.kit.js',
  factory: require => ctx => {
    const { Component, createElement: h, useCallback, useEffect, useLayoutEffect, useRef, useState, useSyncExternalStore } = require('react')
    const TIMEOUT_MS = 30_000
    const WORDS = {
      down: { en: 'Session messaging is not running', zh: '会话消息未在运行' },
      downCure: {
        en: 'It keeps trying by itself, and no accepted message is lost. If this lasts, switch it off and on under Plugins or, with the Python package, run “session-messaging doctor”.',
        zh: '它会自动重试，已接受的消息不会丢失。如果一直如此，请在「插件」页关闭再打开它；装有 Python 包的用户也可运行“session-messaging doctor”。',
      },
      unreachable: { en: 'DSH is not answering', zh: 'DSH 没有响应' },
      failed: { en: 'That did not work', zh: '操作未成功' },
      broken: { en: 'Session messaging could not draw this. Reload the page.', zh: '会话消息无法显示这部分内容，请刷新页面。' },
      fault: row => ({ en: `“${row}” is switched on but not working`, zh: `「${row}」已开启，但无法工作` }),
      more: { en: 'Show more', zh: '展开' },
      less: { en: 'Show less', zh: '收起' },
    }

    /** @param {Text} text @returns {string} */
    const say = text => ctx.locale.resolveText(text)
    const subscribe = listener => ctx.locale.subscribe(listener)

    /** It never rejects. @param {string} request @param {object} [params] @returns {Promise<Answer>} */
    const ask = (request, params = {}) => fetch('api/session-messaging/page', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ request, params }),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).then(response => response.json()).catch(() => ({ down: WORDS.unreachable }))

    /**
     * Polls, because an open event stream would take one of the browser's six connections.
     * @param {string} request @param {object} params @param {number | false} everyMs False pauses.
     * @returns {[Answer | undefined, () => void]} The latest answer, and a way to ask again now.
     */
    function useAnswer(request, params, everyMs) {
      const key = JSON.stringify(params), [latest, setLatest] = useState(), [round, setRound] = useState(0)
      useEffect(() => {
        let live = true, timer
        async function poll() {
          const answer = document.hidden ? undefined : await ask(request, params)
          if (!live) return
          if (answer) setLatest({ key, answer })
          timer = setTimeout(poll, everyMs)
        }
        if (everyMs) poll()
        return () => { live = false; clearTimeout(timer) }
      }, [request, key, everyMs, round])
      return [latest?.key === key ? latest.answer : undefined, useCallback(() => setRound(round => round + 1), [])]
    }

    /** Draws `fallback`, or an apology, in place of children that throw. */
    class Guard extends Component {
      state = { broken: false }
      static getDerivedStateFromError = () => ({ broken: true })
      componentDidCatch(error) { console.error('session-messaging:', error) }
      render() { return this.state.broken ? this.props.fallback ?? h('p', { className: 'sm-quiet' }, say(WORDS.broken)) : this.props.children }
    }

    /** Fills one of DSH's slots with a view that follows the page's language and cannot harm its surroundings. */
    function slot({ slots }, options, View, Fallback) {
      function Guarded(props) {
        useSyncExternalStore(subscribe, () => ctx.locale.getSnapshot())
        return h(Guard, { fallback: Fallback && h(Fallback, props) }, h(View, props))
      }
      slots.inject(options.name, () => slots.register(options, Guarded))
      return Guarded
    }

    /** Clips its children to `lines`, with a button when there is more. The keyboard opens it by moving inside. */
    function Fold({ lines, children }) {
      const box = useRef(), [long, setLong] = useState(false), [open, setOpen] = useState(false)
      useLayoutEffect(() => {
        const content = box.current.firstChild
        const measure = () => setLong(content.offsetHeight > (lines + 1) * parseFloat(getComputedStyle(content).lineHeight))
        const observer = new ResizeObserver(measure)
        observer.observe(content)
        measure()
        return () => observer.disconnect()
      }, [lines])
      const folded = long && !open
      return h('div', { className: 'sm-fold' },
        h('div', { ref: box, onFocus: ({ target }) => target.matches(':focus-visible') && setOpen(true), 'data-folded': folded || undefined, style: { maxHeight: folded ? `${lines}lh` : undefined } }, h('div', null, children)),
        long && h('button', { type: 'button', className: 'sm-link sm-more', 'aria-expanded': open, onClick: () => setOpen(!open) },
          say(open ? WORDS.less : WORDS.more)))
    }

    const Alert = ({ tone, title, lines }) => h('div', { className: 'sm-alert', role: 'alert', 'data-tone': tone },
      h('strong', null, say(title)), ...lines.map(line => h('p', null, line)))

    /** Whatever an answer says is wrong. @param {{ answer?: Answer }} props */
    function Problems({ answer: { down, error, faults = [] } = {} }) {
      const sentence = text => text.replace(/^\[\w+\] /, '').replace(/^./, first => first.toUpperCase())
      if (down) return h(Alert, { tone: 'warning', title: WORDS.down, lines: [sentence(say(down)), say(WORDS.downCure)] })
      if (error) return h(Alert, { tone: 'bad', title: WORDS.failed, lines: [sentence(error)] })
      return faults.map(({ row, text }) => h(Alert, { key: row, tone: 'bad', title: WORDS.fault(row), lines: [text] }))
    }

    const ICONS = {
      messages: 'M3.5 2h5a2 2 0 0 1 2 2v2.5a2 2 0 0 1-2 2H4.5l-3 2.2V4a2 2 0 0 1 2-2zM12.5 5.5a2 2 0 0 1 2 2v6.7l-3-2.2h-4a2 2 0 0 1-1.73-1',
      chevron: 'm6 4 4 4-4 4',
    }
    const Icon = ({ name, size = 16 }) => h('svg', { className: `sm-icon sm-icon-${name}`, width: size, height: size, viewBox: '0 0 16 16', 'aria-hidden': true },
      h('path', { d: ICONS[name] }))

    return { h, say, ask, useAnswer, slot, Guard, Fold, Problems, Icon, bundle: 'dsh-session-messaging-py' }
  },
})
