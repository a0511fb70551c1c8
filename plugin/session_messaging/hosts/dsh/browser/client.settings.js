// The Plugins page: whether the bundle works, a form for each row, and a warning when one is left with unsaved changes.
/** @import { FormEvent } from 'react' */
/** @import { Edit, Errors, FeatureFactory, Form, Problem, Words } from './types.js' */
/** @typedef {Record<string, Edit>} Edits By key. */
/** @typedef {{ saving?: true, saved?: true, errors?: Errors, problem?: Problem }} Outcome How the last save went. */
/** @typedef {{ form: Form, edits: Edits, outcome: Outcome, onShow: boolean }} Editor What a person is doing in one form. */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.settings.js',
  /** @type {FeatureFactory} */
  factory: require => kit => ({
    inject: ['slots'],
    apply(ctx) {
      const { bundle, h, say, ask, kept, useAnswer, problemOf, slot, toValue, openSettings } = kit
      const { Button, Failed, Field, Problems, Quiet, UnknownField } = kit
      const { Fragment, useEffect, useRef } = require('react')
      const POLL_MS = 2000
      const WORDS = {
        checking: { en: 'Checking…', zh: '正在检查…' },
        working: { en: 'Every component that is on is working.', zh: '已开启的组件均在正常工作。' },
        /** @param {string} row */
        other: row => ({ en: `Settings of “${row}”`, zh: `「${row}」的设置` }),
        none: { en: 'This component has no settings.', zh: '这个组件没有设置项。' },
        off: {
          en: 'This component is off. What you save applies once you switch it on.',
          zh: '这个组件尚未开启。保存的设置会在开启后生效。',
        },
        save: { en: 'Save', zh: '保存' },
        discard: { en: 'Discard', zh: '放弃更改' },
        unsaved: { en: 'Not saved yet', zh: '尚未保存' },
        saving: { en: 'Saving…', zh: '正在保存…' },
        saved: { en: 'Saved', zh: '已保存' },
        refused: { en: 'Not saved. Correct what is marked.', zh: '未保存，请修正标出的设置。' },
        /** @param {string} row */
        left: row => ({
          en: `Your changes to “${row}” are not saved, so they do not apply.`,
          zh: `你对「${row}」的更改尚未保存，因此还没有生效。`,
        }),
        back: { en: 'Open settings', zh: '打开设置' },
      }
      /** By row. They outlive their forms, and stay in memory only, because a person may have typed a secret. */
      const editors = kept(/** @type {Record<string, Editor>} */ ({}))

      /** @param {string} row @param {Partial<Editor>} changes */
      function update(row, changes) {
        const editor = editors.get()[row] ?? { edits: {}, outcome: {}, onShow: true }
        editors.set({ ...editors.get(), [row]: { ...editor, ...changes } })
      }

      /** @param {Editor} editor */
      const isEdited = editor => Object.keys(editor.edits).length > 0

      /** @param {string} row */
      const discard = row => update(row, { edits: {}, outcome: {} })

      /** @param {string} row @param {string} key @param {Edit} edit */
      function change(row, key, edit) {
        const { edits, outcome } = editors.get()[row]
        const { [key]: _corrected, ...errors } = outcome.errors ?? {}
        const stillWrong = Object.keys(errors).length > 0 ? errors : undefined
        update(row, { edits: { ...edits, [key]: edit }, outcome: { saving: outcome.saving, errors: stillWrong } })
      }

      /**
       * The edits as values. That of a key which is no setting is the setting that it was meant to be, or null.
       * @param {Editor} editor
       */
      function changesOf({ form, edits }) {
        const edited = form.fields.filter(({ key }) => key in edits)
        return { ...edits, ...Object.fromEntries(edited.map(({ key, schema }) => [key, toValue(schema, edits[key])])) }
      }

      /** What is typed meanwhile stays, as changes that are still to be saved. @param {string} row */
      async function save(row) {
        const sent = editors.get()[row]
        if (sent.outcome.saving) return
        update(row, { outcome: { saving: true } })
        const result = await ask('save', { row, changes: changesOf(sent) })
        const problem = problemOf(result)
        if (result.errors || problem) return update(row, { outcome: { errors: result.errors, problem } })
        const form = await savedForm(row)
        const later = Object.entries(editors.get()[row].edits).filter(([key, edit]) => edit !== sent.edits[key])
        update(row, { ...(form && { form }), edits: Object.fromEntries(later), outcome: { saved: true } })
      }

      /** Saving the main row restarts Python, so this may take a while. @param {string} row */
      async function savedForm(row) {
        let answer = await ask('form', { row })
        while (answer.starting) {
          await new Promise(resolve => setTimeout(resolve, POLL_MS / 4))
          answer = await ask('form', { row })
        }
        return answer.fields && answer
      }

      /** @param {Editor} editor @returns {Words | string} */
      function statusOf(editor) {
        const { saving, saved, errors } = editor.outcome
        if (saving) return WORDS.saving
        if (errors) return WORDS.refused
        if (isEdited(editor)) return WORDS.unsaved
        return saved ? WORDS.saved : ''
      }

      /** @param {{ row: string, editor: Editor }} props */
      function Actions({ row, editor }) {
        const { saving, problem } = editor.outcome
        const edited = isEdited(editor)
        return h(
          'div',
          { className: 'sm-save' },
          problem && h(Failed, { problem, close: () => update(row, { outcome: {} }) }),
          h(
            'div',
            { className: 'sm-actions' },
            h(Button, { text: WORDS.save, primary: true, busy: saving || !edited, onPress: () => save(row) }),
            edited && h(Button, { text: WORDS.discard, busy: saving, onPress: () => discard(row) }),
            h('span', { className: 'sm-quiet', role: 'status' }, say(statusOf(editor))),
          ),
        )
      }

      /** @param {{ row: string, editor: Editor }} props */
      function Fields({ row, editor }) {
        const { form, edits, outcome } = editor
        const ref = useRef(/** @type {HTMLFormElement | null} */ (null))
        const wasSaving = useRef(false)
        useEffect(() => {
          const firstWrong = /** @type {HTMLElement | null} */ (ref.current?.querySelector('[aria-invalid=true]'))
          if (wasSaving.current && outcome.errors) firstWrong?.focus()
          wasSaving.current = Boolean(outcome.saving)
        }, [outcome])

        // What is wrong in the patch file stands until a person types something else there.
        const standing = Object.entries(form.errors).filter(([key]) => !(key in edits))
        const errors = outcome.errors ?? Object.fromEntries(standing)

        /** @param {string} key */
        const editing = key => ({
          key,
          edit: edits[key],
          error: errors[key],
          /** @param {Edit} edit */
          change: edit => change(row, key, edit),
        })

        /** @param {FormEvent} event */
        function onSubmit(event) {
          event.preventDefault()
          if (isEdited(editor)) save(row)
        }

        const unknown = form.unknown.map(({ key, meant }) =>
          h(UnknownField, { ...editing(key), name: key, meant: form.fields.find(field => field.key === meant) }),
        )
        return h(
          'form',
          { ref, className: 'sm-form', 'data-row': row, noValidate: true, onSubmit },
          form.off && h(Quiet, { text: WORDS.off }),
          errors[''] && h('p', { className: 'sm-error', role: 'alert' }, say(errors[''])),
          unknown,
          form.fields.map(setting => h(Field, { ...editing(setting.key), setting })),
          h(Actions, { row, editor }),
          // Enter in a field submits a form only if it has such a button.
          h('button', { hidden: true }),
        )
      }

      /** @param {{ row: string }} props */
      function RowForm({ row }) {
        const editor = editors.use()[row]
        // An answer that was asked for before a save would bring the old values back.
        const [answer] = useAnswer('form', { row }, !editor?.outcome.saving && POLL_MS)
        useEffect(() => {
          if (answer?.fields) update(row, { form: answer })
        }, [answer])
        useEffect(() => {
          update(row, { onShow: true })
          return () => update(row, { onShow: false })
        }, [row])

        if (!editor?.form) return answer?.error && h(Problems, { answer })
        const { fields, unknown } = editor.form
        return fields.length + unknown.length > 0 ? h(Fields, { row, editor }) : h(Quiet, { text: WORDS.none })
      }

      /** @param {BeforeUnloadEvent} event */
      function warnBeforeLeaving(event) {
        if (Object.values(editors.get()).some(isEdited)) event.preventDefault()
      }

      /** Wherever the person has gone, for each form that they left with changes. */
      function Unsaved() {
        const left = Object.entries(editors.use()).filter(([, editor]) => !editor.onShow && isEdited(editor))
        const warnings = left.map(([row, { form, outcome }]) => {
          const isRefused = outcome.errors || outcome.problem
          const onward = isRefused
            ? { text: WORDS.back, onPress: openSettings }
            : { text: WORDS.save, onPress: () => save(row) }
          return h(
            'div',
            { key: row, role: 'alert' },
            h('p', null, say(WORDS.left(say(form.title)))),
            isRefused && h(Quiet, { text: outcome.problem?.text ?? WORDS.refused }),
            h(
              'div',
              { className: 'sm-actions' },
              h(Button, { ...onward, primary: true, busy: outcome.saving }),
              h(Button, { text: WORDS.discard, busy: outcome.saving, onPress: () => discard(row) }),
            ),
          )
        })
        return warnings.length > 0 && h('div', { className: 'sm-unsaved' }, warnings)
      }

      /**
       * DSH says Running whatever state Python is in.
       * @param {{ onlyTrouble?: boolean }} props
       */
      function Health({ onlyTrouble }) {
        const [answer] = useAnswer('health', {}, POLL_MS)
        if (answer && answer.troubles?.length !== 0) return h(Problems, { answer })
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
      slot(ctx, { name: 'shell.overlay', id: `${bundle}-unsaved` }, Unsaved)
      ctx.effect(() => {
        addEventListener('beforeunload', warnBeforeLeaving)
        return () => removeEventListener('beforeunload', warnBeforeLeaving)
      })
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
