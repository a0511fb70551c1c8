# For tests and the demo only. In the 0.2.1rc2 wheel the web app cannot start its workspace controller, because the
# directory picker that it imports was packed inside another package. A row's `disabled` is evaluated just before its
# import, so it can give Node a second place to look. A DSH that finds the picker by itself is left alone.
- id: workspace-controller
  disabled: !!js |
    void (globalThis.sessionMessagingRepair ??= process.getBuiltinModule('module').registerHooks?.({
      resolve(specifier, context, resolve) {
        const picker = '@deepseek-ai/dsh-host-directory-picker', [modules, inside] = String(context.parentURL).split('@deepseek-ai/dsh-web-app/')
        const lost = specifier === picker && inside?.includes('dsh-api-workspace-controller')
        try {
          return resolve(specifier, context)
        } catch (error) {
          if (!lost) throw error
          return resolve(specifier, { ...context, parentURL: `${modules}${picker}-browse/lib/index.js` })
        }
      },
    }))
# Its converter is a separate download.
- id: office-to-pdf
  disabled: true
# Mark the welcome dialog as seen.
- id: ui-settings-general
  config:
    welcomeNoticeVersion: '2026-09-28.1'
