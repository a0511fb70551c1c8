# One row for each feature. Defaults live in the code, because a user's row replaces the whole `config`.
- insert:
    - id: session-messaging
      name: dsh-session-messaging-py
    - id: session-messaging-handoff
      name: dsh-session-messaging-py/handoff
      disabled: true
    - id: session-messaging-team
      name: dsh-session-messaging-py/team
      disabled: true
    - id: session-messaging-tasks
      name: dsh-session-messaging-py/tasks
      disabled: true
    - id: session-messaging-coordination
      name: dsh-session-messaging-py/coordination
      disabled: true
    - id: session-messaging-nats
      name: dsh-session-messaging-py/nats
      disabled: true
    - id: session-messaging-hapi
      name: dsh-session-messaging-py/hapi
      disabled: true
