// Small components that the features share. `Kit` in types.d.ts says what each does.
/** @import { MouseEvent, ReactNode } from 'react' */
/** @import { Kit, KitPartFactory, Problem, Text, Tone, Trouble } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.widgets.js',
  /** @type {KitPartFactory} */
  factory: require => kit => {
    const { h, say, language, ask, openSettings } = kit
    const { useEffect, useLayoutEffect, useRef, useState } = require('react')
    const COPIED_MS = 1500
    /** Characters that a model reads and a screen does not show. A joiner inside an emoji hides nothing. */
    const HIDDEN = /((?![\t\n\r]|\u200d\p{Extended_Pictographic})[\p{Cc}\p{Cf}]|[\u{e0100}-\u{e01ef}])/u
    /** @type {{ name: Intl.RelativeTimeFormatUnit, seconds: number }[]} */
    const UNITS = [
      { name: 'day', seconds: 86400 },
      { name: 'hour', seconds: 3600 },
      { name: 'minute', seconds: 60 },
    ]
    /** @type {Record<Trouble['sort'], Tone>} */
    const TONES = { fault: 'bad', setup: 'warning', progress: 'active' }
    const WORDS = {
      starting: { en: 'Session messaging is starting…', zh: '会话消息正在启动…' },
      down: { en: 'Session messaging is not running', zh: '会话消息未在运行' },
      downCure: {
        en: 'It keeps trying by itself, and no accepted message is lost. If this lasts, switch it off and on under Plugins or, with the Python package, run “session-messaging doctor”.',
        zh: '它会自动重试，已接受的消息不会丢失。如果一直如此，请在「插件」页关闭再打开它；装有 Python 包的用户也可运行“session-messaging doctor”。',
      },
      failed: { en: 'That did not work', zh: '操作未成功' },
      detail: { en: 'Technical detail', zh: '技术细节' },
      settings: { en: 'Open settings', zh: '打开设置' },
      close: { en: 'Close', zh: '关闭' },
      paused: { en: 'All work between sessions is paused', zh: '会话之间的所有工作已暂停' },
      pausedAbout: {
        en: 'Messages wake no one, and none is lost. A session that you write to still runs.',
        zh: '消息不会唤醒任何会话，也不会丢失。你亲自发消息的会话仍会运行。',
      },
      pause: { en: 'Pause all', zh: '全部暂停' },
      resume: { en: 'Resume', zh: '继续' },
      more: { en: 'Show more', zh: '展开' },
      less: { en: 'Show less', zh: '收起' },
      copy: { en: 'Copy', zh: '复制' },
      copied: { en: 'Copied', zh: '已复制' },
      now: { en: 'now', zh: '刚刚' },
    }
    const ICONS = {
      messages:
        'M3.5 2h5a2 2 0 0 1 2 2v2.5a2 2 0 0 1-2 2H4.5l-3 2.2V4a2 2 0 0 1 2-2zM12.5 5.5a2 2 0 0 1 2 2v6.7l-3-2.2h-4a2 2 0 0 1-1.73-1',
      chevron: 'm6 4 4 4-4 4',
      close: 'm4 4 8 8M12 4l-8 8',
      pause: 'M5.5 3.5v9M10.5 3.5v9',
    }

    /** @type {Kit['Icon']} */
    const Icon = ({ name, size = 16 }) =>
      h(
        'svg',
        { className: `sm-icon sm-icon-${name}`, width: size, height: size, viewBox: '0 0 16 16', 'aria-hidden': true },
        h('path', { d: ICONS[name] }),
      )

    /** @type {Kit['Button']} */
    const Button = ({ text, primary, busy, blocked, onPress, ...attributes }) => {
      /** The second click of a double click may land on another button. @param {MouseEvent} event */
      const onClick = event => event.detail < 2 && !busy && onPress(event)
      const state = {
        'data-primary': primary || undefined,
        'data-busy': busy || undefined,
        'aria-disabled': Boolean(busy || blocked),
      }
      return h('button', { type: 'button', className: 'sm-button', ...state, ...attributes, onClick }, say(text))
    }

    /** @type {Kit['When']} */
    function When({ at }) {
      const date = new Date(at * 1000)
      const seconds = at - Date.now() / 1000
      const unit = UNITS.find(unit => Math.abs(seconds) >= unit.seconds)
      const formatter = new Intl.RelativeTimeFormat(language(), { style: 'narrow' })
      const text = unit ? formatter.format(Math.trunc(seconds / unit.seconds), unit.name) : say(WORDS.now)
      return h('time', { dateTime: date.toISOString(), title: date.toLocaleString(language()) }, text)
    }

    /** @param {string} character */
    function numberOf(character) {
      const number = /** @type {number} */ (character.codePointAt(0))
      return `U+${number.toString(16).toUpperCase().padStart(4, '0')}`
    }

    /** Text with its line breaks, and with each hidden character as its number. @param {{ text: string }} props */
    function Exact({ text }) {
      // `split` puts what HIDDEN matched at the odd places.
      const pieces = text
        .split(HIDDEN)
        .map((piece, index) => (index % 2 ? h('mark', { key: index }, numberOf(piece)) : piece))
      return h('div', { className: 'sm-exact' }, pieces)
    }

    /** @param {{ text: string }} props */
    function Copy({ text }) {
      const [copied, setCopied] = useState(false)
      useEffect(() => {
        const timer = copied ? setTimeout(() => setCopied(false), COPIED_MS) : 0
        return () => clearTimeout(timer)
      }, [copied])
      // A page that is not on HTTPS or this machine has no clipboard. The text can still be selected there.
      if (!navigator.clipboard) return null
      const onClick = () => navigator.clipboard.writeText(text).then(() => setCopied(true))
      return h(
        'button',
        { type: 'button', className: 'sm-link sm-tool sm-copy', onClick },
        say(copied ? WORDS.copied : WORDS.copy),
      )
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

    /** @type {Kit['Passage']} */
    function Passage({ text, lines, details, open, setOpen, cut }) {
      const { ref, overflows } = useOverflow(lines)
      const [shown, show] = useState(/** @type {number | null} */ (null))
      const clipping = overflows && !open ? { 'data-folded': true, style: { maxHeight: `${lines}lh` } } : {}

      /** @param {Text} label @param {boolean} expanded @param {() => void} onClick */
      const toggle = (label, expanded, onClick) =>
        h('button', { type: 'button', className: 'sm-link sm-tool', 'aria-expanded': expanded, onClick }, say(label))

      /** @param {number} index */
      function showDetail(index) {
        show(shown === index ? null : index)
        if (cut) setOpen(true)
      }

      const detail = shown === null ? undefined : details[shown]?.[1]
      const tools = h(
        'div',
        { className: 'sm-tools' },
        (overflows || cut) && toggle(open ? WORDS.less : WORDS.more, open, () => setOpen(!open)),
        ...details.map(([label], index) => toggle(label, shown === index, () => showDetail(index))),
        !cut && h(Copy, { text: detail ?? text }),
      )
      return h(
        'div',
        { className: 'sm-passage' },
        h('div', { className: 'sm-text', ...clipping }, h('div', { ref }, h(Exact, { text }))),
        tools,
        detail && h('div', { className: 'sm-detail' }, h(Exact, { text: detail })),
      )
    }

    /** @param {{ tone: Tone, title: Text, problem: Problem, children?: ReactNode }} props */
    function Alert({ tone, title, problem, children }) {
      const detail = say(problem.detail ?? '')
      const text = say(problem.text).replace(/^./, first => first.toUpperCase())
      return h(
        'div',
        { className: 'sm-alert', role: tone === 'active' ? 'status' : 'alert', 'data-tone': tone },
        h('strong', null, say(title)),
        h('p', null, text),
        detail && h('details', null, h('summary', null, say(WORDS.detail)), detail),
        children,
      )
    }

    /** @type {Kit['problemOf']} */
    function problemOf({ error, down, starting }) {
      const cause = down ?? starting
      if (!cause) return error
      return { text: { en: `${WORDS.down.en}: ${say(cause)}`, zh: `${WORDS.down.zh}：${say(cause)}` } }
    }

    /** @type {Kit['Failed']} */
    function Failed({ problem, close }) {
      const ref = useRef(/** @type {HTMLElement | null} */ (null))
      useEffect(() => {
        ref.current?.scrollIntoView({ block: 'nearest' })
      }, [problem])
      const button = h(
        'button',
        { type: 'button', className: 'sm-close', 'aria-label': say(WORDS.close), onClick: close },
        h(Icon, { name: 'close', size: 14 }),
      )
      return h('div', { ref, className: 'sm-failed' }, h(Alert, { tone: 'bad', title: WORDS.failed, problem }, button))
    }

    /** @type {Kit['countTroubles']} */
    const countTroubles = ({ down, troubles = [] } = {}) =>
      down ? 1 : troubles.filter(trouble => trouble.sort !== 'progress').length

    /** @type {Kit['Problems']} */
    function Problems({ answer = {}, linked }) {
      const { starting, down, error, troubles = [] } = answer
      if (starting) return h(Alert, { tone: 'active', title: WORDS.starting, problem: { text: starting } })
      if (down) {
        return h(
          Alert,
          { tone: 'warning', title: WORDS.down, problem: { text: down } },
          h('p', null, say(WORDS.downCure)),
        )
      }
      if (error) return h(Alert, { tone: 'bad', title: WORDS.failed, problem: error })
      return troubles.map(trouble => {
        const canOpen = linked && trouble.row && trouble.sort !== 'progress'
        const link =
          canOpen && h('div', { className: 'sm-actions' }, h(Button, { text: WORDS.settings, onPress: openSettings }))
        return h(
          Alert,
          { key: trouble.title.en, tone: TONES[trouble.sort], title: trouble.title, problem: trouble },
          link,
        )
      })
    }

    /** @type {Kit['usePause']} */
    function usePause(paused, refresh) {
      const [busy, setBusy] = useState(false)
      const [problem, setProblem] = useState(/** @type {Problem | undefined} */ (undefined))

      async function onPress() {
        setBusy(true)
        setProblem(problemOf(await ask('pause', { paused: !paused })))
        setBusy(false)
        refresh()
      }

      return {
        button: h(Button, { text: paused ? WORDS.resume : WORDS.pause, primary: paused, busy, onPress }),
        failure: problem && h(Failed, { problem, close: () => setProblem(undefined) }),
      }
    }

    /** @type {Kit['Paused']} */
    const Paused = ({ children }) =>
      h(Alert, { tone: 'warning', title: WORDS.paused, problem: { text: WORDS.pausedAbout } }, children)

    return { Icon, Button, When, Passage, Failed, Problems, Paused, problemOf, countTroubles, usePause }
  },
})
