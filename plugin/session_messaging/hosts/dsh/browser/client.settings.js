// The Plugins page: whether the bundle works, and a form for each row, drawn from the schemas that Python sends.
/** @import { ChangeEvent, FormEvent } from 'react' */
/** @import { Errors, Failure, FeatureFactory, Form, Schema, Setting, Words } from './types.js' */
/** @typedef {string | boolean} Draft What a control holds. */
/** @typedef {Draft | null} Edit Null resets a setting to its default. */
/** @typedef {Record<string, Edit>} Edits By setting. */
/** @typedef {Failure & { saving?: true, savedOver?: Form | null, errors?: Errors }} Outcome How the last save went. */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.settings.js',
  /** @type {FeatureFactory} */
  factory: require => kit => ({
    inject: ['slots'],
    apply(ctx) {
      const { bundle, h, say, ask, useAnswer, hasTrouble, slot, Problems, Quiet } = kit
      const { Fragment, useId, useRef, useState } = require('react')
      const POLL_MS = 2000
      const NUMBER_OR_BOOLEAN = /^(-?\d+(\.\d+)?|true|false)$/
      const LEADING_ZEROS = /^(-?)0+(?=\d)/
      const WORDS = {
        checking: { en: 'Checking…', zh: '正在检查…' },
        working: {
          en: 'Python is running, and every component that is on has started.',
          zh: 'Python 正在运行，已开启的组件均已启动。',
        },
        /** @param {string} row */
        other: row => ({ en: `Settings of “${row}”`, zh: `「${row}」的设置` }),
        none: { en: 'This component has no settings.', zh: '这个组件没有设置项。' },
        off: { en: 'Switch this component on to change its settings.', zh: '开启这个组件后才能修改设置。' },
        /** @param {string} keys */
        unknown: keys => ({
          en: `Saving removes what is not a setting: ${keys}.`,
          zh: `保存时会删除这些无效的键：${keys}。`,
        }),
        computed: { en: 'Set by an expression in the patch file', zh: '由补丁文件中的表达式决定' },
        lines: { en: 'One on each line', zh: '每行一项' },
        reset: { en: 'Reset to default', zh: '恢复默认' },
        save: { en: 'Save', zh: '保存' },
        discard: { en: 'Discard', zh: '放弃更改' },
        saving: { en: 'Saving…', zh: '正在保存…' },
        saved: { en: 'Saved', zh: '已保存' },
        refused: { en: 'Not saved. Correct what is marked.', zh: '未保存，请修正标出的设置。' },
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

      /**
       * Blank means the default. What is not of the right type goes as typed, and Python says why.
       * @param {Schema} schema
       * @param {Edit} edit
       * @returns {unknown}
       */
      function toValue(schema, edit) {
        if (typeof edit !== 'string') return edit
        if (schema.type === 'array') {
          const lines = edit.split('\n').filter(line => line.trim())
          return lines.map(line => toValue(/** @type {Schema} */ (schema.items), line))
        }
        const text = edit.trim()
        if (text === '') return null
        if (schema.type === 'string' || !NUMBER_OR_BOOLEAN.test(text)) return text
        return JSON.parse(text.replace(LEADING_ZEROS, '$1'))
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
          const options = [...choices].map(choice => h('option', { key: choice }, choice))
          return h('select', input, options)
        }
        if (schema.type === 'array') return h('textarea', { ...input, rows: 2, placeholder: say(WORDS.lines) })
        const inputMode = schema.type === 'string' ? 'text' : 'decimal'
        return h('input', { ...input, autoComplete: 'off', placeholder: usual, inputMode })
      }

      /** @param {{ setting: Setting, edit?: Edit, error?: Words, change: (edit: Edit) => void }} props */
      function Field({ setting, edit, error, change }) {
        const { key, schema, value, computed } = setting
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
          h('div', null, h('label', { htmlFor: id }, key), canReset && reset, about),
          h(Control, { setting, draft, change, attributes }),
        )
      }

      /**
       * The edits as values, by setting.
       * @param {Form} form
       * @param {Edits} edits
       */
      function changesOf(form, edits) {
        const edited = form.fields.filter(({ key }) => key in edits)
        return Object.fromEntries(edited.map(({ key, schema }) => [key, toValue(schema, edits[key])]))
      }

      /**
       * What is wrong in the patch file, except where a person has since typed something else.
       * @param {Form} form
       * @param {Edits} edits
       */
      function standingErrors(form, edits) {
        return Object.fromEntries(Object.entries(form.errors).filter(([key]) => !(key in edits)))
      }

      /** @param {Outcome} outcome */
      function statusOf({ saving, savedOver, errors }) {
        if (saving) return WORDS.saving
        if (savedOver) return WORDS.saved
        return errors ? WORDS.refused : ''
      }

      /** @param {{ form: Form, outcome: Outcome, edited: boolean, discard: () => void }} props */
      function Actions({ form, outcome, edited, discard }) {
        const hasChanges = edited || form.unknown.length > 0
        const disabled = form.off || outcome.saving || !hasChanges
        return h(
          'div',
          { className: 'sm-actions' },
          h('button', { className: 'sm-button', 'data-primary': true, disabled }, say(WORDS.save)),
          edited && h('button', { type: 'button', className: 'sm-button', onClick: discard }, say(WORDS.discard)),
          h('span', { className: 'sm-quiet', role: 'status' }, say(statusOf(outcome))),
        )
      }

      /** @param {{ row: string }} props */
      function RowForm({ row }) {
        const [answer, refresh] = useAnswer('form', { row }, POLL_MS)
        const [edits, setEdits] = useState(/** @type {Edits} */ ({}))
        const [outcome, setOutcome] = useState(/** @type {Outcome} */ ({}))
        // Saving the main row restarts Python, and the form should not blink meanwhile.
        const lastForm = useRef(/** @type {Form | null} */ (null))
        if (answer?.fields) lastForm.current = answer
        const form = lastForm.current

        const problem = answer?.error && h(Problems, { answer })
        if (!form) return problem
        if (form.fields.length === 0 && form.unknown.length === 0) return h(Quiet, { text: WORDS.none })

        // Once saved, the edits stand in for the values until a newer form has them.
        const pending = outcome.savedOver && outcome.savedOver !== form ? {} : edits
        const edited = Object.keys(pending).length > 0 && !outcome.savedOver
        const errors = outcome.errors ?? standingErrors(form, pending)
        const generalError = outcome.error ?? (errors[''] && say(errors['']))

        /** @param {Edits} next */
        const replaceEdits = next => {
          setEdits(next)
          setOutcome({})
        }

        /** @param {FormEvent} event */
        const save = async event => {
          event.preventDefault()
          setOutcome({ saving: true })
          const result = await ask('save', { row, changes: changesOf(form, pending) })
          const failed = result.errors || result.error || result.down
          setOutcome(failed ? result : { savedOver: lastForm.current })
          refresh()
        }

        const fields = form.fields.map(setting =>
          h(Field, {
            key: setting.key,
            setting,
            edit: pending[setting.key],
            error: errors[setting.key],
            change: edit => replaceEdits({ ...pending, [setting.key]: edit }),
          }),
        )
        return h(
          'form',
          { className: 'sm-form', 'data-row': row, noValidate: true, onSubmit: save },
          problem,
          form.off && h(Quiet, { text: WORDS.off }),
          form.unknown.length > 0 && h(Quiet, { text: WORDS.unknown(form.unknown.join(', ')) }),
          h('fieldset', { disabled: form.off }, fields),
          h(Actions, { form, outcome, edited, discard: () => replaceEdits({}) }),
          h(Problems, { answer: { down: outcome.down, error: generalError } }),
        )
      }

      /**
       * DSH says Running whatever state Python is in.
       * @param {{ onlyTrouble?: boolean }} props
       */
      function Health({ onlyTrouble }) {
        const [answer] = useAnswer('health', {}, POLL_MS)
        if (answer?.error || hasTrouble(answer)) return h(Problems, { answer })
        if (onlyTrouble) return null
        return h(Quiet, { text: answer ? WORDS.working : WORDS.checking, role: 'status' })
      }

      /** Rows that another package adds are not in our bundle's list, so their forms go above it. */
      function BundlePage() {
        const [answer] = useAnswer('rows', {}, POLL_MS)
        const others = answer?.rows?.filter(({ name }) => name === `${bundle}/plugin`)
        const forms = others?.map(({ id }) =>
          h(
            'details',
            { key: id, className: 'sm-other' },
            h('summary', null, say(WORDS.other(id))),
            h(RowForm, { row: id }),
          ),
        )
        return h(Fragment, null, h(Health), forms)
      }

      /** @param {string} row */
      function addRowPage(row) {
        /** @param {{ view: string }} props */
        function RowPage({ view }) {
          if (view !== 'page') return null
          return h('div', null, h(Health, { onlyTrouble: true }), h(RowForm, { row }))
        }
        slot(ctx, { name: 'plugins.row.config', key: `${bundle}#${row}` }, RowPage)
      }

      slot(ctx, { name: 'plugins.bundle.config', key: bundle }, BundlePage)
      ctx.effect(() => {
        let live = true
        let timer = 0
        async function addRowPages() {
          const { rows } = await ask('rows', {})
          if (!live) return
          if (!rows) {
            timer = setTimeout(addRowPages, POLL_MS)
            return
          }
          for (const { id } of rows) addRowPage(id)
        }
        addRowPages()
        return () => {
          live = false
          clearTimeout(timer)
        }
      })
    },
  }),
})
