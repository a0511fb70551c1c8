# An imitation of DSH 0.2.3 on the real runtime. Name this file, by its absolute path, in SESSION_MESSAGING_DSH_PATCH.
# DSH evaluates `disabled` before any plugin starts, and never loads the row itself.
- insert:
    - id: imitation
      name: none
      disabled: !!js |
        process.getBuiltinModule('module').createRequire(process.env.SESSION_MESSAGING_DSH_PATCH)('./releases.cjs').imitate(ctx, '0.2.3')
