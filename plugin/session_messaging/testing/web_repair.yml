# For tests and the demo only. In the 0.2.1rc2 wheel the web app cannot start its workspace controller, because the
# directory picker that it imports was packed inside another package. A row's `disabled` is evaluated just before its
# import, so it can point Node at the right place first.
- id: workspace-controller
  disabled: !!js |
    void (globalThis.sessionMessagingRepair ??= process.getBuiltinModule('module').registerHooks({
      resolve(specifier, context, resolve) {
        const picker = '@deepseek-ai/dsh-host-directory-picker', [modules, inside] = String(context.parentURL).split('@deepseek-ai/dsh-web-app/')
        const lost = specifier === picker && inside?.includes('dsh-api-workspace-controller')
        return resolve(specifier, lost ? { ...context, parentURL: `${modules}${picker}-browse/lib/index.js` } : context)
      },
    }))
# Its converter is a separate download.
- id: office-to-pdf
  disabled: true
# Mark the welcome dialog as seen.
- id: ui-settings-general
  config:
    welcomeNoticeVersion: '2026-09-28.1'
