// The sections that Python sends, with their folds, filters, searches and pages. It knows no feature.
/** @import { ChangeEvent } from 'react' */
/** @import { Browsing, Choices, FailedPress, Item, Kit, KitPartFactory, Lasting, Section, Selection } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.sections.js',
  /** @type {KitPartFactory} */
  factory: require => kit => {
    const { h, say, language, kept, problemOf, Button, Guard, Icon, ItemView, Picture, Quiet } = kit
    const { useEffect, useId, useRef, useState } = require('react')
    const TYPING_MS = 250
    const MAX_SEARCH = 200
    /** @type {Browsing} */
    const UNTOUCHED = { search: '', starts: [], opened: [] }
    const WORDS = {
      all: { en: 'All', zh: '全部' },
      filter: { en: 'Filter by state', zh: '按状态筛选' },
      search: { en: 'Search', zh: '搜索' },
      noMatch: { en: 'Nothing matches.', zh: '没有匹配的内容。' },
      previous: { en: 'Previous', zh: '上一页' },
      next: { en: 'Next', zh: '下一页' },
      /** @param {number} number */
      page: number => ({ en: `Page ${number}`, zh: `第 ${number} 页` }),
    }

    /** @type {Kit['choicesOf']} */
    function choicesOf(place) {
      const lasting = kept(/** @type {Record<string, Lasting>} */ ({}), localStorage, place)
      const browsing = kept(/** @type {Record<string, Record<string, Browsing>>} */ ({}))
      return session => {
        const scope = session ?? ''
        const folds = lasting.use()
        const pages = browsing.use()[scope] ?? {}

        /** @type {Choices['of']} */
        const of = section => ({
          folded: false,
          filter: '',
          ...UNTOUCHED,
          .../** @type {object} */ (folds[section]),
          ...pages[section],
        })

        /** @type {Choices['change']} */
        function change(section, changes) {
          const { folded, filter, ...rest } = { ...of(section), ...changes }
          lasting.set({ ...folds, [section]: { folded, filter } })
          browsing.set({ ...browsing.get(), [scope]: { ...pages, [section]: rest } })
        }

        /** @type {Record<string, Selection>} */
        const selections = {}
        for (const section of Object.keys({ ...folds, ...pages })) {
          const { search, filter, starts, opened } = of(section)
          selections[section] = { search, filter, start: starts.at(-1) ?? 0, opened }
        }
        return { of, change, selections }
      }
    }

    /** @param {{ count: number }} props */
    const Count = ({ count }) => h('span', { className: 'sm-count' }, count.toLocaleString(language()))

    /** @typedef {{ section: Section, choices: Choices }} Controls */

    /** @param {Controls} props */
    function Filters({ section, choices }) {
      const { filter, search } = choices.of(section.id)
      const offered = section.paging.filters.filter(each => each.count > 0 || each.id === filter)
      if (offered.length < 2 && !filter) return null
      const all = { id: '', label: WORDS.all, count: section.paging.total ?? 0 }
      const chips = [all, ...offered].map(({ id, label, count }) =>
        h(
          'button',
          {
            key: id,
            type: 'button',
            className: 'sm-chip',
            'aria-pressed': id === filter,
            onClick: () => choices.change(section.id, { filter: id, starts: [] }),
          },
          say(label),
          ' ',
          // The counts take no account of a search.
          !search && h(Count, { count }),
        ),
      )
      return h('div', { className: 'sm-chips', role: 'group', 'aria-label': say(WORDS.filter) }, chips)
    }

    /** @param {Controls} props */
    function Search({ section, choices }) {
      const { search } = choices.of(section.id)
      const [typed, setTyped] = useState(search)
      const latest = useRef(choices)
      latest.current = choices
      useEffect(() => {
        if (typed === search) return
        const timer = setTimeout(() => latest.current.change(section.id, { search: typed, starts: [] }), TYPING_MS)
        return () => clearTimeout(timer)
      }, [typed, search])
      return h('input', {
        type: 'search',
        className: 'sm-input sm-search',
        value: typed,
        maxLength: MAX_SEARCH,
        placeholder: say(WORDS.search),
        'aria-label': `${say(WORDS.search)}: ${say(section.title)}`,
        /** @param {ChangeEvent<HTMLInputElement>} event */
        onChange: event => setTyped(event.target.value),
      })
    }

    /** @param {Controls & { turned: () => void }} props */
    function Pager({ section, choices, turned }) {
      const { starts } = choices.of(section.id)
      const { next } = section.paging
      const isPastTheEnd = starts.length > 0 && section.items.length === 0
      useEffect(() => {
        if (isPastTheEnd) choices.change(section.id, { starts: starts.slice(0, -1) })
      }, [isPastTheEnd, section.paging])
      if (!next && starts.length === 0) return null

      /** @param {number[]} starts */
      function turn(starts) {
        choices.change(section.id, { starts })
        turned()
      }

      const hasNext = next > 0 && next !== starts.at(-1)
      return h(
        'div',
        { className: 'sm-pager' },
        h(Button, { text: WORDS.previous, busy: starts.length === 0, onPress: () => turn(starts.slice(0, -1)) }),
        h('span', { className: 'sm-quiet' }, say(WORDS.page(starts.length + 1))),
        h(Button, { text: WORDS.next, busy: !hasNext, onPress: () => turn([...starts, next]) }),
      )
    }

    /** @param {Item} item */
    const keyOf = item => item.key || item.id

    /**
     * @param {Controls & {
     *   failed: FailedPress | null,
     *   press: (item: Item, action: string) => Promise<void>,
     *   closeProblem: () => void,
     * }} props
     */
    function SectionView({ section, choices, failed, press, closeProblem }) {
      const id = useId()
      const ref = useRef(/** @type {HTMLElement | null} */ (null))
      const { folded, filter, search, opened } = choices.of(section.id)
      const { items, arrows, paging } = section

      const heading = h(
        'button',
        {
          type: 'button',
          className: 'sm-heading',
          'aria-expanded': !folded,
          'aria-controls': id,
          onClick: () => choices.change(section.id, { folded: !folded }),
        },
        h(Icon, { name: 'chevron', size: 12 }),
        say(section.title),
        ' ',
        paging.total ? h(Count, { count: paging.total }) : null,
      )
      const rows = items.map(item => {
        const key = keyOf(item)
        const others = opened.filter(each => each !== key)
        return h(ItemView, {
          key,
          item,
          urgent: section.urgent,
          open: opened.includes(key),
          setOpen: open => choices.change(section.id, { opened: open ? [...others, key] : others }),
          press: action => press(item, action),
          problem: failed && keyOf(failed.item) === key ? failed.problem : undefined,
          closeProblem,
        })
      })
      const list = h('ul', null, rows)
      const empty = filter || search ? WORDS.noMatch : section.empty
      const canSearch = section.search && Boolean(paging.total || search)
      const content = h(
        'div',
        { id, hidden: folded },
        h(
          'div',
          { className: 'sm-controls' },
          h(Filters, { section, choices }),
          canSearch && h(Search, { section, choices }),
        ),
        items.length === 0 && empty && h(Quiet, { text: empty }),
        arrows.length > 0 ? h(Picture, { items, arrows }, list) : list,
        h(Pager, { section, choices, turned: () => ref.current?.scrollIntoView({ block: 'start' }) }),
      )
      return h('section', { ref, className: 'sm-section', 'data-section': section.id }, h('h3', null, heading), content)
    }

    /**
     * An item whose button failed stays, with its error, even if it has gone from its section.
     * @param {Section[]} sections @param {FailedPress} failed @returns {Section[]}
     */
    function withFailed(sections, { section, item }) {
      const current = sections.find(each => each.id === section.id)
      if (current?.items.some(each => keyOf(each) === keyOf(item))) return sections
      const now = current ?? { ...section, items: [], paging: { total: 0, next: 0, filters: [] } }
      const items = now.items.toSpliced(section.items.indexOf(item), 0, { ...item, actions: [] })
      const others = sections.filter(each => each !== current)
      return [...others, { ...now, items }].sort((first, second) => first.order - second.order)
    }

    /** @type {Kit['Sections']} */
    function Sections({ sections, choices, press, refresh }) {
      const [failed, setFailed] = useState(/** @type {FailedPress | null} */ (null))
      const ref = useRef(/** @type {HTMLElement | null} */ (null))

      /** The button is about to go, and would take the keyboard's place with it. */
      function keepFocus() {
        if (ref.current?.contains(document.activeElement)) ref.current.focus({ preventScroll: true })
      }

      /** @param {Section} section @param {Item} item @param {string} action */
      async function pressIn(section, item, action) {
        const problem = problemOf(await press({ section: section.id, item: item.id, action }))
        setFailed(problem ? { section, item, problem } : null)
        if (!problem) keepFocus()
        refresh()
      }

      function closeProblem() {
        keepFocus()
        setFailed(null)
      }

      const views = (failed ? withFailed(sections, failed) : sections).map(section =>
        h(
          Guard,
          { key: section.id },
          h(SectionView, {
            section,
            choices,
            failed: failed?.section.id === section.id ? failed : null,
            press: (item, action) => pressIn(section, item, action),
            closeProblem,
          }),
        ),
      )
      return h('div', { className: 'sm-sections', ref, tabIndex: -1 }, views)
    }

    return { choicesOf, Sections }
  },
})
