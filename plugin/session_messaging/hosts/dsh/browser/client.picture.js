// A section with arrows, as a picture: its items in a column, messages to their left, and waits to their right.
/** @import { Arrow, Item, Kit, KitPartFactory } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.picture.js',
  /** @type {KitPartFactory} */
  factory: () => kit => {
    const { h, say } = kit
    /** In pixels. The style sheet gives each row this height. */
    const ROW = 56
    /** Of each side, before it is stretched or squeezed to the room that there is. */
    const WIDTH = 100
    /** Arrows leave this far above the middle of a row, and arrive this far below it. */
    const APART = 7
    const WORDS = { writes: { en: 'Writes to', zh: '发消息给' }, waits: { en: 'Waits for', zh: '在等' } }

    /**
     * The longer the way, the further out the arrow swings.
     * @param {number} from @param {number} to @param {number} rows
     */
    function curve(from, to, rows) {
      const [start, end] = [(from + 0.5) * ROW - APART, (to + 0.5) * ROW + APART]
      const reach = WIDTH * (0.3 + (0.9 * Math.abs(end - start)) / (rows * ROW))
      return { path: `M0 ${start}C${reach} ${start} ${reach} ${end} 0 ${end}`, end }
    }

    /** @param {{ sort: Arrow['sort'], items: Item[], arrows: Arrow[] }} props */
    function Side({ sort, items, arrows }) {
      const ids = items.map(item => item.id)
      const curves = arrows
        .filter(arrow => arrow.sort === sort && ids.includes(arrow.source) && ids.includes(arrow.target))
        .map(arrow => curve(ids.indexOf(arrow.source), ids.indexOf(arrow.target), ids.length))
      const height = ids.length * ROW
      const lines = h(
        'svg',
        { viewBox: `0 0 ${WIDTH} ${height}`, height, preserveAspectRatio: 'none' },
        ...curves.map(({ path }) => h('path', { d: path })),
      )
      // Outside the drawing, so that stretching it does not bend them.
      const heads = curves.map(({ end }) => h('i', { style: { top: end } }))
      return h('div', { className: 'sm-side', 'data-sort': sort, 'aria-hidden': true }, lines, ...heads)
    }

    /** @type {Kit['Picture']} */
    function Picture({ items, arrows, children }) {
      const legend = Object.entries(WORDS).map(([sort, label]) => h('span', { 'data-sort': sort }, say(label)))
      return h(
        'div',
        { className: 'sm-picture' },
        h('div', { className: 'sm-legend', 'aria-hidden': true }, ...legend),
        h(Side, { sort: 'writes', items, arrows }),
        children,
        h(Side, { sort: 'waits', items, arrows }),
      )
    }

    return { Picture }
  },
})
