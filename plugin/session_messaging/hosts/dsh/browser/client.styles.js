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
:where(.sm-link, .sm-button, .sm-chip, .sm-heading, .sm-opener, .sm-switch, .sm-part, .sm-close) { padding: 0; border: 0; background: none; color: inherit; font: inherit; text-align: start; cursor: pointer }
:is(.sm-link, .sm-button, .sm-chip, .sm-heading, .sm-opener, .sm-switch, .sm-part, .sm-close):focus-visible { outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: 1px }
.sm-link { border-radius: var(--dsw-radius-xs) }
.sm-link:hover { color: var(--dsw-alias-link) }
.sm-button { min-height: 28px; padding: 3px 12px; border: .5px solid var(--dsw-alias-border-l3); border-radius: var(--dsw-radius-sm); font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-primary) }
.sm-button:hover, .sm-chip:hover, .sm-heading:hover, .sm-opener:hover, .sm-part:hover, .sm-close:hover { background: var(--dsw-alias-interactive-bg-hover) }
.sm-button[data-primary] { border-color: transparent; background: var(--dsw-alias-button-primary-fill); color: var(--dsw-alias-label-primary-foreground) }
.sm-button[data-primary]:hover { background: var(--dsw-alias-button-primary-hover) }
.sm-button[data-busy] { opacity: .4; cursor: default }
.sm-quiet { margin: 0; font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-tertiary) }
[data-tone]:is(.sm-item, .sm-alert, .sm-tag) { --sm-tone: var(--dsw-alias-label-caption) }
[data-tone=active]:is(.sm-item, .sm-alert, .sm-tag) { --sm-tone: var(--dsw-alias-state-business-primary) }
[data-tone=good]:is(.sm-item, .sm-alert, .sm-tag) { --sm-tone: var(--dsw-alias-state-success-primary) }
[data-tone=warning]:is(.sm-item, .sm-alert, .sm-tag) { --sm-tone: var(--dsw-alias-state-warn-primary) }
[data-tone=bad]:is(.sm-item, .sm-alert, .sm-tag) { --sm-tone: var(--dsw-alias-state-error-primary) }
.sm-alert { position: relative; margin-bottom: 8px; padding: 10px 12px; border-radius: var(--dsw-radius-md); background: color-mix(in srgb, var(--sm-tone) 10%, transparent); font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-secondary); overflow-wrap: anywhere }
.sm-alert strong { font: var(--dsw-font-xs-strong-13); color: var(--dsw-alias-label-primary) }
.sm-alert p { margin: 2px 0 0 }
.sm-alert details { margin-top: 4px; font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-tertiary) }
.sm-alert summary { width: fit-content; cursor: pointer }
.sm-failed { margin-top: 8px }
.sm-close { position: absolute; top: 8px; right: 8px; display: grid; place-items: center; width: 24px; height: 24px; border-radius: var(--dsw-radius-sm) }
.sm-exact { white-space: pre-wrap; overflow-wrap: anywhere; user-select: text }
.sm-exact mark { margin: 0 1px; padding: 0 3px; border-radius: var(--dsw-radius-xs); background: color-mix(in srgb, var(--dsw-alias-state-warn-primary) 20%, transparent); font: var(--dsw-font-xxs-12); color: inherit }
.sm-text[data-folded] { overflow: hidden; mask-image: linear-gradient(#000 calc(100% - 1lh), #0002) }
.sm-tools { display: flex; flex-wrap: wrap; gap: 0 12px }
.sm-tool { font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-tertiary) }
.sm-tool[aria-expanded] { text-decoration: underline dotted; text-underline-offset: 3px }
.sm-detail { margin-top: 4px; padding: 6px 8px; border-radius: var(--dsw-radius-sm); background: var(--dsw-alias-markdown-code-block); font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-secondary) }
.sm-unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }

/* Sidebar */
.sm-opener { position: relative; display: grid; place-items: center; width: 28px; height: 28px; border-radius: var(--dsw-radius-sm); color: var(--dsw-alias-label-secondary) }
.sm-badge { position: absolute; top: -1px; right: -2px; box-sizing: border-box; min-width: 14px; padding: 0 3px; border-radius: 7px; corner-shape: round; background: var(--dsw-alias-state-warn-primary); color: var(--dsw-alias-label-primary-foreground); font-size: 10px; font-weight: 600; line-height: 14px; text-align: center }
.sm-tab { padding-inline-end: 30px }
.sm-panel { box-sizing: border-box; height: 100%; padding: 8px 8px 24px; overflow-y: auto; font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-primary) }
.sm-panel > .sm-quiet { padding: 6px 8px }
.sm-onward { display: flex; align-items: center; gap: 2px; margin: 0 8px 4px auto; font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-secondary) }

/* Sections */
.sm-sections { outline: none }
.sm-section :is(h3, ul) { margin: 0; padding: 0; font: inherit; list-style: none }
.sm-section > div > .sm-quiet { padding: 6px 8px 6px 26px }
.sm-section + .sm-section { margin-top: 8px }
.sm-heading { display: flex; align-items: center; gap: 6px; width: 100%; height: 30px; padding: 0 8px; border-radius: var(--dsw-radius-sm); font: var(--dsw-font-xs-strong-13); color: var(--dsw-alias-label-secondary) }
.sm-heading[aria-expanded=true] .sm-icon { rotate: 90deg }
.sm-icon-chevron { stroke-width: 1.5 }
.sm-count { font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-tertiary) }
.sm-controls { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 12px; padding: 2px 8px 4px 18px }
.sm-controls:empty { display: none }
.sm-controls .sm-search { flex: 1 1 140px; max-width: 240px; min-height: 28px; margin-left: auto; padding: 3px 10px }
.sm-chips { display: flex; flex-wrap: wrap; gap: 4px }
.sm-pager { display: flex; align-items: center; justify-content: center; gap: 12px; padding: 8px }
.sm-chip { padding: 2px 8px; border-radius: var(--dsw-radius-sm); font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-secondary) }
.sm-chip[aria-pressed=true] { background: var(--dsw-alias-interactive-bg-active); color: var(--dsw-alias-label-primary) }
.sm-item { position: relative; padding: 6px 8px 6px 26px; overflow-wrap: anywhere }
.sm-item::before { content: ''; position: absolute; left: 11px; width: 6px; height: 6px; margin-top: 7px; border-radius: 50%; corner-shape: round; background: var(--sm-tone) }
.sm-item[data-asks] { margin: 2px 0 6px; padding-block: 10px; border-radius: var(--dsw-radius-md); background: color-mix(in srgb, var(--sm-tone) 9%, transparent) }
.sm-line { display: flex; align-items: baseline; gap: 8px }
.sm-title { min-width: 0; margin-right: auto }
.sm-state, .sm-line time { flex: none; font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-secondary) }
.sm-line time, .sm-note { color: var(--dsw-alias-label-tertiary) }
.sm-note { margin: 0; font: var(--dsw-font-xxs-12) }
.sm-body { margin-top: 2px; color: var(--dsw-alias-label-secondary) }
.sm-body .sm-passage { position: relative; padding-right: 44px }
.sm-body .sm-copy { position: absolute; top: 1px; right: 0 }
@media (hover: hover) { .sm-item:not(:hover, :focus-within) .sm-copy { opacity: 0 } }
.sm-after { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px; margin: 2px 0; font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-tertiary) }
.sm-tag { padding: 0 6px; border-radius: var(--dsw-radius-xs); background: color-mix(in srgb, var(--sm-tone) 14%, transparent); color: var(--dsw-alias-label-secondary) }
.sm-actions { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; margin-top: 8px }

/* The picture. Its rows are as high as ROW in client.picture.js. */
.sm-picture { display: grid; grid-template-columns: minmax(44px, 1fr) minmax(0, 440px) minmax(44px, 1fr); padding: 0 8px }
.sm-picture [data-sort=writes] { color: var(--dsw-alias-state-business-primary) }
.sm-picture [data-sort=waits] { color: var(--dsw-alias-state-warn-primary) }
.sm-legend { grid-column: 1 / -1; display: flex; justify-content: center; gap: 24px; margin-bottom: 4px; font: var(--dsw-font-xxs-12) }
.sm-legend span::before { content: ''; display: inline-block; width: 18px; margin-right: 6px; border-top: 1.5px solid; vertical-align: middle }
.sm-legend [data-sort=waits]::before { border-top-style: dashed }
.sm-side { position: relative }
.sm-side[data-sort=writes] { scale: -1 1 }
.sm-side svg { display: block; width: 100%; fill: none; stroke: currentColor; stroke-width: 1.2 }
.sm-side path { vector-effect: non-scaling-stroke; opacity: .7 }
.sm-side[data-sort=waits] path { stroke-dasharray: 4 3; opacity: 1 }
.sm-side i { position: absolute; left: 0; margin-top: -4px; border: 4px solid transparent; border-left: 0; border-right: 7px solid }
.sm-picture .sm-item { box-sizing: border-box; height: 56px; padding-block: 8px }
.sm-picture .sm-item::after { content: ''; position: absolute; inset: 3px 0; border: .5px solid var(--dsw-alias-border-l3); border-radius: var(--dsw-radius-md); pointer-events: none }
.sm-picture :is(.sm-title, .sm-note) { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }

/* Teamwork */
.sm-entry { position: relative; display: inline-flex }
.sm-entry .sm-badge { top: -7px; right: -7px; width: max-content }
.sm-badge[data-paused] { display: grid; place-items: center; height: 14px; padding: 0 }
.sm-icon-pause { stroke-width: 2.5 }
.sm-floating { position: fixed; bottom: 12px; left: 12px; pointer-events: auto }
.sm-floating .sm-button { border-color: var(--dsw-alias-state-warn-primary); background: var(--dsw-alias-bg-layer-3) }
.sm-page { width: 100%; height: 100%; overflow-y: auto; scrollbar-gutter: stable; background: var(--dsw-alias-bg-base); font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-primary) }
.sm-page-content { max-width: 960px; margin: 0 auto; padding: calc(28px + var(--dsh-frame-top-clearance, 0px)) clamp(12px, 4vw, 48px) 48px }
.sm-page header { display: flex; align-items: center; justify-content: space-between; gap: 16px; margin-bottom: 20px }
.sm-page h1 { margin: 0; font-size: 20px; font-weight: 500; line-height: 28px }
.sm-page h2 { display: flex; gap: 8px; margin: 16px 0 8px; font-size: 14px; font-weight: 500; line-height: 22px }
.sm-page .sm-item:not([data-asks]) + .sm-item { box-shadow: 0 -.5px var(--dsw-alias-border-l2) }
.sm-page .sm-picture ul .sm-item + .sm-item { box-shadow: none }
.sm-parts { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 0 12px; margin-top: 20px; border-top: .5px solid var(--dsw-alias-border-l2) }
.sm-part { height: 28px; padding: 0 12px; border-radius: 14px; corner-shape: round; color: var(--dsw-alias-label-tertiary) }
.sm-part[aria-pressed=true] { background: var(--dsw-alias-interactive-bg-hover); color: var(--dsw-alias-label-primary) }
.sm-only { display: flex; align-items: center; gap: 4px; background: var(--dsw-alias-interactive-bg-active); overflow-wrap: anywhere }

/* Bubbles. They are outlined, so that none looks like the person's own, which DSH fills. */
.sm-relay { display: flex; justify-content: flex-end }
.sm-bubble { box-sizing: border-box; min-width: 0; max-width: 82%; padding: 8px 16px; border: 1px solid var(--dsw-alias-border-l3); border-radius: var(--dsw-radius-xl); font: var(--dsw-font-markdown-base); color: var(--dsw-alias-label-primary) }
.sm-bubble[data-kind=notice] { font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-secondary) }
.sm-from { display: flex; align-items: center; gap: 5px; max-width: 100%; margin-bottom: 2px; font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-tertiary); overflow-wrap: anywhere }
.sm-pending { box-sizing: border-box; display: flex; flex: none; flex-direction: column; align-items: flex-end; gap: 6px; width: 100%; max-width: var(--dsh-composer-card-max-width); max-height: 32vh; margin: 0 auto; padding: 0 var(--dsh-composer-side-clearance); overflow-y: auto }
.sm-pending .sm-bubble { border-style: dashed; background: var(--dsw-alias-bg-base) }
.sm-pending .sm-actions { justify-content: space-between; margin-top: 2px }
.sm-mention { display: inline-flex; align-items: center; gap: 3px; margin: 0 2px; vertical-align: bottom; color: var(--dsw-alias-state-business-primary) }

/* Settings */
.sm-form { font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-primary) }
.sm-field { display: grid; grid-template-columns: minmax(0, 1fr) min(260px, 45%); align-items: center; gap: 2px 24px; padding: 12px 0; border-bottom: .5px solid var(--dsw-alias-border-l2) }
.sm-field label { margin-right: 8px; font: var(--dsw-font-xs-strong-13) }
.sm-field p, .sm-reset { margin: 2px 0 0; font: var(--dsw-font-xxs-12); color: var(--dsw-alias-label-tertiary) }
.sm-form .sm-error { color: var(--dsw-alias-state-error-primary); overflow-wrap: anywhere }
.sm-input { box-sizing: border-box; width: 100%; min-height: 34px; padding: 6px 12px; border: .5px solid var(--dsw-alias-border-l4); border-radius: var(--dsw-radius-md); background: var(--dsw-alias-bg-layer-3); font: inherit; color: inherit; resize: vertical }
.sm-input:focus-visible { outline: 1px solid var(--dsw-alias-state-business-primary); outline-offset: -1px }
.sm-input[aria-invalid=true] { outline: 1px solid var(--dsw-alias-state-error-primary); outline-offset: -1px }
.sm-input:disabled { opacity: .5 }
.sm-input::placeholder { color: var(--dsw-alias-label-caption) }
.sm-switch { justify-self: end; box-sizing: border-box; width: 36px; height: 20px; padding: 2px; border-radius: 10px; corner-shape: round; background: var(--dsw-alias-border-l3) }
.sm-switch::before { content: ''; display: block; width: 16px; height: 16px; border-radius: 50%; corner-shape: round; background: var(--dsw-alias-switch-thumb); transition: translate .12s }
.sm-switch[aria-checked=true] { background: var(--dsw-alias-brand-primary) }
.sm-switch[aria-checked=true]::before { background: var(--dsw-alias-label-primary-foreground); translate: 16px }
.sm-field :is(.sm-input, .sm-switch) { scroll-margin: 80px }
.sm-save { position: sticky; bottom: 0; padding: 4px 0 12px; border-top: .5px solid var(--dsw-alias-border-l2); background: var(--dsw-alias-bg-base); box-shadow: 0 48px var(--dsw-alias-bg-base) }
.sm-unsaved { position: fixed; right: 16px; bottom: 16px; display: grid; gap: 12px; box-sizing: border-box; max-width: min(380px, calc(100vw - 32px)); padding: 12px 16px; border: 1px solid var(--dsw-alias-state-warn-primary); border-radius: var(--dsw-radius-md); background: var(--dsw-alias-bg-layer-3); font: var(--dsw-font-xs-13); color: var(--dsw-alias-label-primary); pointer-events: auto }
.sm-unsaved p { margin: 0 }
@media (width < 560px) { .sm-field:not(:has(.sm-switch)) { grid-template-columns: minmax(0, 1fr); gap: 6px } .sm-field:has(.sm-switch) { grid-template-columns: minmax(0, 1fr) auto } }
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
