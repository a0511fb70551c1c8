// Every style. Colours, radii and type come from DSH's theme tokens, so light and dark need nothing of their own.
/** @import { FeatureFactory } from './types.js' */
window.__ModuleLoader__.load({
  id: 'dsh-session-messaging-py',
  chunk: 'client.styles.js',
  /** @type {FeatureFactory} */
  factory: () => kit => ({
    apply(ctx) {
      const style = document.createElement('style')
      style.dataset.plugin = kit.bundle
      style.textContent = `
/* Shared */
.sm-icon { flex: none; fill: none; stroke: currentColor; stroke-width: 1.1; stroke-linecap: round; stroke-linejoin: round }
:where(.sm-link, .sm-button, .sm-chip, .sm-heading, .sm-opener, .sm-switch) { padding: 0; border: 0; background: none; color: inherit; font: inherit; text-align: start; cursor: pointer }
:is(.sm-link, .sm-button, .sm-chip, .sm-heading, .sm-opener, .sm-switch):focus-visible { outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: 1px }
.sm-link { border-radius: var(--dsw-radius-xs) }
.sm-link:hover { color: var(--dsw-alias-link) }
.sm-button { height: 28px; padding: 0 12px; border: .5px solid var(--dsw-alias-border-l3); border-radius: var(--dsw-radius-sm); font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-primary) }
.sm-button:hover, .sm-chip:hover, .sm-heading:hover, .sm-opener:hover { background: var(--dsw-alias-interactive-bg-hover) }
.sm-button[data-primary] { border-color: transparent; background: var(--dsw-alias-button-primary-fill); color: var(--dsw-alias-label-primary-foreground) }
.sm-button[data-primary]:hover { background: var(--dsw-alias-button-primary-hover) }
.sm-button[aria-disabled=true], .sm-button:disabled, .sm-switch:disabled { opacity: .4; cursor: default }
.sm-quiet { margin: 0; font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-tertiary) }
.sm-fold > [data-folded] { overflow: hidden; mask-image: linear-gradient(#000 calc(100% - 1lh), #0002) }
.sm-more { margin-top: 2px; font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-tertiary) }
:is(.sm-item, .sm-alert) { --sm-tone: var(--dsw-alias-label-caption) }
:is(.sm-item, .sm-alert)[data-tone=active] { --sm-tone: var(--dsw-alias-state-business-primary) }
:is(.sm-item, .sm-alert)[data-tone=good] { --sm-tone: var(--dsw-alias-state-success-primary) }
:is(.sm-item, .sm-alert)[data-tone=warning] { --sm-tone: var(--dsw-alias-state-warn-primary) }
:is(.sm-item, .sm-alert)[data-tone=bad] { --sm-tone: var(--dsw-alias-state-error-primary) }
.sm-alert { margin-bottom: 8px; padding: 10px 12px; border-radius: var(--dsw-radius-md); background: color-mix(in srgb, var(--sm-tone) 10%, transparent); font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-secondary); overflow-wrap: anywhere }
.sm-alert strong { font: var(--dsw-font-xs-strong-13); color: var(--dsw-alias-label-primary) }
.sm-alert p { margin: 2px 0 0 }

/* Sidebar */
.sm-opener { position: relative; display: grid; place-items: center; width: 28px; height: 28px; border-radius: var(--dsw-radius-sm); color: var(--dsw-alias-label-secondary) }
.sm-badge { position: absolute; top: -1px; right: -2px; box-sizing: border-box; min-width: 14px; padding: 0 3px; border-radius: 7px; corner-shape: round; background: var(--dsw-alias-state-warn-primary); color: var(--dsw-alias-label-primary-foreground); font-size: 10px; font-weight: 600; line-height: 14px; text-align: center }
.sm-tab { padding-inline-end: 30px }
.sm-panel { box-sizing: border-box; height: 100%; padding: 8px 8px 24px; overflow-y: auto; outline: none; font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-primary) }
.sm-panel :is(h3, ul) { margin: 0; padding: 0; font: inherit; list-style: none }
.sm-panel .sm-quiet { padding: 6px 8px 6px 26px }
.sm-section + .sm-section { margin-top: 8px }
.sm-heading { display: flex; align-items: center; gap: 6px; width: 100%; height: 30px; padding: 0 8px; border-radius: var(--dsw-radius-sm); font: var(--dsw-font-xs-strong-13); color: var(--dsw-alias-label-secondary) }
.sm-heading[aria-expanded=true] .sm-icon { rotate: 90deg }
.sm-icon-chevron { stroke-width: 1.5 }
.sm-count { font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-tertiary) }
.sm-chips { display: flex; flex-wrap: wrap; gap: 4px; padding: 2px 8px 4px 18px }
.sm-chip { padding: 2px 8px; border-radius: var(--dsw-radius-sm); font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-secondary) }
.sm-chip[aria-pressed=true] { background: var(--dsw-alias-interactive-bg-active); color: var(--dsw-alias-label-primary) }
.sm-item { position: relative; padding: 6px 8px 6px 26px; overflow-wrap: anywhere }
.sm-item::before { content: ''; position: absolute; left: 11px; width: 6px; height: 6px; margin-top: 7px; border-radius: 50%; corner-shape: round; background: var(--sm-tone) }
.sm-item[data-asks] { margin: 2px 0 6px; padding-block: 10px; border-radius: var(--dsw-radius-md); background: color-mix(in srgb, var(--sm-tone) 9%, transparent) }
.sm-line { display: flex; align-items: baseline; gap: 8px }
.sm-title { min-width: 0; margin-right: auto; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.sm-state, .sm-line time { flex: none; font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-secondary) }
.sm-line time, .sm-note { color: var(--dsw-alias-label-tertiary) }
.sm-note { margin: 0; font: var(--dsw-font-xxs-12) }
.sm-body { margin-top: 2px; color: var(--dsw-alias-label-secondary); white-space: pre-wrap }
.sm-actions { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; margin-top: 8px }

/* Bubbles */
.sm-relay { display: flex; flex-direction: column; align-items: flex-end; gap: 4px }
.sm-from { display: flex; align-items: center; gap: 5px; max-width: 82%; font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-tertiary) }
.sm-from span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.sm-bubble { box-sizing: border-box; max-width: 82%; padding: 10px 16px; border-radius: var(--dsw-radius-xl); background: var(--dsw-specific-bubble); font: var(--dsw-font-markdown-base); color: var(--dsw-alias-label-primary); overflow-wrap: anywhere }
.sm-relay[data-kind=notice] .sm-bubble { background: var(--dsw-alias-markdown-code-block); font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-secondary) }
.sm-markdown { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px }
.sm-plain { white-space: pre-wrap }

/* Settings */
.sm-form { font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-primary) }
.sm-form fieldset { min-width: 0; margin: 0; padding: 0; border: 0 }
.sm-field { display: grid; grid-template-columns: minmax(0, 1fr) min(260px, 45%); align-items: center; gap: 2px 24px; padding: 12px 0; border-bottom: .5px solid var(--dsw-alias-border-l2) }
.sm-field label { margin-right: 8px; font: var(--dsw-font-xs-strong-13) }
.sm-field p, .sm-reset { margin: 2px 0 0; font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-tertiary) }
.sm-field .sm-error { color: var(--dsw-alias-state-error-primary); overflow-wrap: anywhere }
.sm-input { box-sizing: border-box; width: 100%; min-height: 34px; padding: 6px 12px; border: .5px solid var(--dsw-alias-border-l4); border-radius: var(--dsw-radius-md); background: var(--dsw-alias-bg-layer-3); font: inherit; color: inherit; resize: vertical }
.sm-input:focus-visible { outline: 1px solid var(--dsw-alias-state-business-primary); outline-offset: -1px }
.sm-input[aria-invalid=true] { outline: 1px solid var(--dsw-alias-state-error-primary); outline-offset: -1px }
.sm-input:disabled { opacity: .5 }
.sm-input::placeholder { color: var(--dsw-alias-label-caption) }
.sm-switch { justify-self: end; box-sizing: border-box; width: 36px; height: 20px; padding: 2px; border-radius: 10px; corner-shape: round; background: var(--dsw-alias-border-l3) }
.sm-switch::before { content: ''; display: block; width: 16px; height: 16px; border-radius: 50%; corner-shape: round; background: var(--dsw-alias-switch-thumb); transition: translate .12s }
.sm-switch[aria-checked=true] { background: var(--dsw-alias-brand-primary) }
.sm-switch[aria-checked=true]::before { background: var(--dsw-alias-label-primary-foreground); translate: 16px }
.sm-form > .sm-actions { margin: 16px 0 8px }
.sm-other { margin-top: 12px; font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-primary) }
.sm-other summary { padding: 4px 0; cursor: pointer }
`
      ctx.effect(() => {
        document.head.append(style)
        return () => style.remove()
      })
    },
  }),
})
