# DSH compresses its session logs unless it is told not to. Their content is the same either way.
- id: session-persistence-jsonl
  config:
    root: !!js dshHomePath('sessions')
    compression: none
