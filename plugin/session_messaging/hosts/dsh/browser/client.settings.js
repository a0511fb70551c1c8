// The Plugins page: whether the bundle works, and a form for each row, drawn from the schemas that Python sends.
/** @typedef {{ key: string, schema: any, value: unknown, computed: boolean }} Setting */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.settings.js',
  factory: require => ({ h, say, ask, useAnswer, slot, Problems, bundle }) => ({
    inject: ['slots'],
    apply(ctx) {
      const { Fragment, useId, useRef, useState } = require('react')
      const POLL_MS = 2000
      const WORDS = {
        checking: { en: 'Checking…', zh: '正在检查…' },
        working: { en: 'Python is running, and every component that is on has started.', zh: 'Python 正在运行，已开启的组件均已启动。' },
        other: row => ({ en: `Settings of “${row}”`, zh: `「${row}」的设置` }),
        none: { en: 'This component has no settings.', zh: '这个组件没有设置项。' },
        off: { en: 'Switch this component on to change its settings.', zh: '开启这个组件后才能修改设置。' },
        unknown: keys => ({ en: `Saving removes what is not a setting: ${keys}.`, zh: `保存时会删除这些无效的键：${keys}。` }),
        computed: { en: 'Set by an expression in the patch file', zh: '由补丁文件中的表达式决定' },
        lines: { en: 'One on each line', zh: '每行一项' },
        reset: { en: 'Reset to default', zh: '恢复默认' },
        save: { en: 'Save', zh: '保存' },
        discard: { en: 'Discard', zh: '放弃更改' },
        saving: { en: 'Saving…', zh: '正在保存…' },
        saved: { en: 'Saved', zh: '已保存' },
        refused: { en: 'Not saved. Correct what is marked.', zh: '未保存，请修正标出的设置。' },
      }

      /** What a control holds for a value. */
      const draftOf = (schema, value) => schema.type === 'boolean' ? value : [value ?? []].flat().join('\n')

      /** Blank means the default. What is not of the right type goes as typed, and Python says why. */
      function valueOf(schema, draft) {
        if (typeof draft !== 'string') return draft
        if (schema.type === 'array') return draft.split('\n').filter(line => line.trim()).map(line => valueOf(schema.items, line))
        const text = draft.trim()
        if (text === '') return null
        return schema.type !== 'string' && /^(-?\d+(\.\d+)?|true|false)$/.test(text) ? JSON.parse(text.replace(/^(-?)0+(?=\d)/, '$1')) : text
      }

      function Control({ setting: { schema, computed }, draft, change, ...shared }) {
        const input = { ...shared, className: 'sm-input', value: draft ?? '', spellCheck: false, onChange: ({ target }) => change(target.value) }
        if (computed) return h('input', { ...input, disabled: true, placeholder: say(WORDS.computed) })
        if (schema.type === 'boolean') {
          return h('button', { ...shared, type: 'button', role: 'switch', className: 'sm-switch', 'aria-checked': draft === true, onClick: () => change(draft !== true) })
        }
        if (schema.enum) return h('select', input, [...new Set([...schema.enum, draftOf(schema, schema.default), draft])].map(choice => h('option', { key: choice }, choice)))
        if (schema.type === 'array') return h('textarea', { ...input, rows: 2, placeholder: say(WORDS.lines) })
        return h('input', { ...input, autoComplete: 'off', placeholder: draftOf(schema, schema.default), inputMode: schema.type === 'string' ? 'text' : 'decimal' })
      }

      /** @param {{ setting: Setting, edit: unknown, error?: { en: string, zh: string }, change: (draft: unknown) => void }} props A null `edit` resets. */
      function Field({ setting, edit, error, change }) {
        const { key, schema, value, computed } = setting, id = useId(), usual = draftOf(schema, schema.default)
        const draft = edit === null ? usual : edit ?? draftOf(schema, value)
        return h('div', { className: 'sm-field', 'data-setting': key },
          h('div', null,
            h('label', { htmlFor: id }, key),
            !computed && draft !== usual && h('button', { type: 'button', className: 'sm-link sm-reset', onClick: () => change(null) }, say(WORDS.reset)),
            h('div', { id: `${id}-about` },
              schema.description && h('p', null, say({ en: schema.description, zh: schema['x-zh'] })),
              error && h('p', { className: 'sm-error', role: 'alert' }, say(error)))),
          h(Control, { setting, draft, change, id, 'aria-describedby': `${id}-about`, 'aria-invalid': !!error }))
      }

      function Form({ row }) {
        const [answer, refresh] = useAnswer('form', { row }, POLL_MS), last = useRef()
        const [edits, setEdits] = useState({}), [outcome, setOutcome] = useState({})
        // Saving the main row restarts Python, and the form should not blink meanwhile.
        const form = last.current = answer?.fields ? answer : last.current
        const problem = answer?.error && h(Problems, { answer })
        if (!form) return problem
        if (form.fields.length === 0 && form.unknown.length === 0) return h('p', { className: 'sm-quiet' }, say(WORDS.none))
        // Once saved, the edits stand in for the values until a newer form has them.
        const pending = outcome.saved && outcome.saved !== form ? {} : edits
        const errors = outcome.errors ?? Object.fromEntries(Object.entries(form.errors).filter(([key]) => !(key in pending)))
        const edited = Object.keys(pending).length > 0 && !outcome.saved
        const edit = edits => { setEdits(edits); setOutcome({}) }

        async function save(event) {
          event.preventDefault()
          setOutcome({ saving: true })
          const changes = Object.fromEntries(form.fields.filter(({ key }) => key in pending).map(({ key, schema }) => [key, valueOf(schema, pending[key])]))
          const result = await ask('save', { row, changes })
          setOutcome(result.errors || result.error || result.down ? result : { saved: last.current })
          refresh()
        }

        const status = outcome.saving ? WORDS.saving : outcome.saved ? WORDS.saved : outcome.errors && WORDS.refused
        return h('form', { className: 'sm-form', 'data-row': row, noValidate: true, onSubmit: save },
          problem,
          form.off && h('p', { className: 'sm-quiet' }, say(WORDS.off)),
          form.unknown.length > 0 && h('p', { className: 'sm-quiet' }, say(WORDS.unknown(form.unknown.join(', ')))),
          h('fieldset', { disabled: form.off }, form.fields.map(setting => h(Field, {
            key: setting.key, setting, edit: pending[setting.key], error: errors[setting.key], change: draft => edit({ ...pending, [setting.key]: draft }),
          }))),
          h('div', { className: 'sm-actions' },
            h('button', { className: 'sm-button', 'data-primary': true, disabled: form.off || outcome.saving || !(edited || form.unknown.length > 0) }, say(WORDS.save)),
            edited && h('button', { type: 'button', className: 'sm-button', onClick: () => edit({}) }, say(WORDS.discard)),
            h('span', { className: 'sm-quiet', role: 'status' }, status && say(status))),
          h(Problems, { answer: { ...outcome, error: outcome.error ?? (errors[''] && say(errors[''])) } }))
      }

      /** DSH says Running whatever state Python is in. On a row's own page, only bad news is shown. */
      function Health({ row }) {
        const [answer] = useAnswer('health', {}, POLL_MS)
        if (answer && answer.faults?.length !== 0) return h(Problems, { answer })
        return !row && h('p', { className: 'sm-quiet', role: 'status' }, say(answer ? WORDS.working : WORDS.checking))
      }

      /** Rows that another package adds are not in our bundle's list, so their forms go above it. */
      function Bundle() {
        const [{ rows = [] } = {}] = useAnswer('rows', {}, POLL_MS)
        return h(Fragment, null, h(Health), rows.filter(({ name }) => name === `${bundle}/plugin`).map(({ id }) =>
          h('details', { key: id, className: 'sm-other' }, h('summary', null, say(WORDS.other(id))), h(Form, { row: id }))))
      }

      slot(ctx, { name: 'plugins.bundle.config', key: bundle }, Bundle)
      ctx.effect(() => {
        let timer, live = true
        async function addForms() {
          const { rows } = await ask('rows')
          if (live && !rows) timer = setTimeout(addForms, POLL_MS)
          for (const { id } of live && rows || []) {
            slot(ctx, { name: 'plugins.row.config', key: `${bundle}#${id}` }, ({ view }) =>
              view === 'page' && h('div', null, h(Health, { row: id }), h(Form, { row: id })))
          }
        }
        addForms()
        return () => { live = false; clearTimeout(timer) }
      })
    },
  }),
})
