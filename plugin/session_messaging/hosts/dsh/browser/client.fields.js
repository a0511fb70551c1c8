// One setting of a form, drawn from the schema that Python sends, and the value that a person's edit stands for.
/** @import { ChangeEvent } from 'react' */
/** @import { Draft, Edit, Kit, KitPartFactory, Schema, Setting } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.fields.js',
  /** @type {KitPartFactory} */
  factory: require => kit => {
    const { h, say } = kit
    const { useId } = require('react')
    const NUMBER_OR_BOOLEAN = /^(-?\d+(\.\d+)?|true|false)$/
    const LEADING_ZEROS = /^(-?)0+(?=\d)/
    const WORDS = {
      computed: { en: 'Set by an expression in the patch file', zh: '由补丁文件中的表达式决定' },
      lines: { en: 'One on each line', zh: '每行一项' },
      reset: { en: 'Reset to default', zh: '恢复默认' },
      /** @param {string} key */
      unknown: key => ({
        en: `“${key}” in the patch file is not a setting`,
        zh: `补丁文件中的“${key}”不是有效的设置项`,
      }),
      choose: { en: 'Choose…', zh: '请选择…' },
      /** @param {string} label */
      useAs: label => ({ en: `Use it as “${label}”`, zh: `用作「${label}」` }),
      remove: { en: 'Remove it', zh: '删除它' },
    }

    /**
     * A list has one item on each line.
     * @param {unknown} value
     */
    const textOf = value => (Array.isArray(value) ? value.join('\n') : String(value ?? ''))

    /**
     * @param {Schema} schema
     * @param {unknown} value
     * @returns {Draft}
     */
    const toDraft = (schema, value) => (schema.type === 'boolean' ? /** @type {Draft} */ (value) : textOf(value))

    /** @type {Kit['toValue']} */
    function toValue(schema, edit) {
      if (typeof edit !== 'string') return edit
      if (schema.type === 'array') {
        const lines = edit.split('\n').filter(line => line.trim())
        return lines.map(line => toValue(/** @type {Schema} */ (schema.items), line))
      }
      const text = edit.trim()
      if (text === '') return null
      // Chinese input methods type full-width digits, and 。 for a point.
      const narrow = text.normalize('NFKC').replace('。', '.')
      if (schema.type === 'string' || !NUMBER_OR_BOOLEAN.test(narrow)) return text
      return JSON.parse(narrow.replace(LEADING_ZEROS, '$1'))
    }

    /** @param {{ setting: Setting, draft: Draft, change: (edit: Edit) => void, attributes: object }} props */
    function Control({ setting, draft, change, attributes }) {
      const { schema, computed } = setting
      const text = textOf(draft)
      const usual = textOf(schema.default)
      const input = {
        ...attributes,
        className: 'sm-input',
        value: text,
        spellCheck: false,
        /** @param {ChangeEvent<HTMLInputElement>} event */
        onChange: event => change(event.target.value),
      }
      if (computed) return h('input', { ...input, disabled: true, placeholder: say(WORDS.computed) })
      if (schema.type === 'boolean') {
        const on = draft === true
        return h('button', {
          ...attributes,
          type: 'button',
          role: 'switch',
          className: 'sm-switch',
          'aria-checked': on,
          onClick: () => change(!on),
        })
      }
      if (schema.enum) {
        const choices = new Set([...schema.enum, usual, text])
        const options = [...choices].map(choice =>
          h('option', { key: choice, value: choice }, say(setting.choices[choice] ?? choice)),
        )
        return h('select', input, options)
      }
      if (schema.type === 'array') return h('textarea', { ...input, rows: 2, placeholder: say(WORDS.lines) })
      const inputMode = schema.type === 'string' ? 'text' : 'decimal'
      return h('input', { ...input, autoComplete: 'off', placeholder: usual, inputMode })
    }

    /** @type {Kit['Field']} */
    function Field({ setting, edit, error, change }) {
      const { key, label, schema, value, computed } = setting
      const id = useId()
      const aboutId = `${id}-about`
      const usual = toDraft(schema, schema.default)
      const draft = edit === null ? usual : (edit ?? toDraft(schema, value))
      const canReset = !computed && draft !== usual

      const reset = h(
        'button',
        { type: 'button', className: 'sm-link sm-reset', onClick: () => change(null) },
        say(WORDS.reset),
      )
      const about = h(
        'div',
        { id: aboutId },
        schema.description && h('p', null, say({ en: schema.description, zh: schema['x-zh'] })),
        error && h('p', { className: 'sm-error', role: 'alert' }, say(error)),
      )
      const attributes = { id, 'aria-describedby': aboutId, 'aria-invalid': Boolean(error) }
      return h(
        'div',
        { className: 'sm-field', 'data-setting': key },
        h('div', null, h('label', { htmlFor: id, title: key }, say(label)), canReset && reset, about),
        h(Control, { setting, draft, change, attributes }),
      )
    }

    /** @type {Kit['UnknownField']} */
    function UnknownField({ name, meant, edit, error, change }) {
      const id = useId()
      const select = h(
        'select',
        {
          id,
          className: 'sm-input',
          'aria-invalid': Boolean(error),
          value: edit === undefined ? 'undecided' : edit === null ? 'remove' : 'use',
          /** @param {ChangeEvent<HTMLSelectElement>} event */
          onChange: event => change(meant && event.target.value === 'use' ? meant.key : null),
        },
        h('option', { value: 'undecided', disabled: true }, say(WORDS.choose)),
        meant && h('option', { value: 'use' }, say(WORDS.useAs(say(meant.label)))),
        h('option', { value: 'remove' }, say(WORDS.remove)),
      )
      const about = h(
        'div',
        null,
        h('label', { htmlFor: id }, say(WORDS.unknown(name))),
        error && h('p', { className: 'sm-error', role: 'alert' }, say(error)),
      )
      return h('div', { className: 'sm-field', 'data-setting': name }, about, select)
    }

    return { toValue, Field, UnknownField }
  },
})
