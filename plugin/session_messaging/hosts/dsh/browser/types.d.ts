// The types that the browser half's files share. Only the type checker reads this file.
import type * as React from 'react'

/** One of DSH's own objects. */
// biome-ignore lint/suspicious/noExplicitAny: DSH's types are not installed.
export type Dsh = any

// What the sidebar and the `@` menu draw. sidebar.py defines these values.

export type Words = { en: string; zh?: string }
/** A plain string is somebody's own text. */
export type Text = Words | string
export type Tone = 'neutral' | 'active' | 'good' | 'warning' | 'bad'
export type Action = { id: string; label: Words; primary: boolean }
export type Mention = { name: string; description: string; address: string }

export interface Item {
  id: string
  title: Text
  note: Text
  body: string
  state: Words | null
  tone: Tone
  at: number | null
  link: string | null
  actions: Action[]
}

export interface Section {
  id: string
  title: Words
  items: Item[]
  empty: Words | null
  filters: boolean
}

// A row's settings. settings.py builds these values.

export interface Schema {
  type: string
  default?: unknown
  enum?: string[]
  items?: Schema
  description?: string
  'x-zh'?: string
}

export type Setting = { key: string; schema: Schema; value: unknown; computed: boolean }
/** By setting. An error that names no setting is under ''. */
export type Errors = Record<string, Words>
export type Form = { fields: Setting[]; unknown: string[]; errors: Errors; off: boolean }

// What the page may ask. page.py and the bridge answer.

export interface Health {
  /** The rows that are switched on and do not work. */
  faults: { row: string; text: string }[]
  /** The capabilities that this release of DSH does not give us. */
  lacking: { title: Words; text: Words }[]
}

/** `down` says why nothing could answer, and `error` why a request was refused. */
export type Failure = { down?: Text; error?: string }
export type Trouble = Failure & Partial<Health>

interface Requests {
  health: { params: Record<string, never>; result: Health }
  rows: { params: Record<string, never>; result: { rows: { id: string; name: string }[] } }
  sidebar: { params: { session: string }; result: Health & { sections: Section[] } }
  attention: { params: { session: string }; result: Health & { count: number } }
  press: { params: { session: string; section: string; item: string; action: string }; result: object }
  mentions: { params: { session: string; query: string }; result: { mentions: Mention[] } }
  form: { params: { row: string }; result: Form }
  save: { params: { row: string; changes: Record<string, unknown> }; result: { errors?: Errors } }
}

type Request = keyof Requests
type Params<Name extends Request> = Requests[Name]['params']
type Result<Name extends Request> = Requests[Name]['result']
/** The whole result, or a failure with none of the result's fields. */
export type Answer<Name extends Request> = Failure & (Result<Name> | { [Key in keyof Result<Name>]?: undefined })

/** One of our messages, as DSH's log and queue hold it. */
export interface Relay {
  id: string
  content: { text?: string }[]
  source: { plugin: string; sender: string; senderTitle: string; messageKind: string }
}

// How the files are loaded, and what client.kit.js gives to each feature.

export type View = React.ComponentType<Dsh>
export type SlotOptions = { name: string; key?: string; id?: string; [option: string]: unknown }

export interface Kit {
  bundle: string
  h: typeof React.createElement
  /** In the page's language. */
  say(text: Text): string
  /** The language that `say` picks now: 'en' or 'zh'. */
  language(): string
  /** It never rejects. */
  ask<Name extends Request>(request: Name, params: Params<Name>): Promise<Answer<Name>>
  /** The latest answer, and a way to ask again now. It asks every `everyMs`; false pauses. */
  useAnswer<Name extends Request>(
    request: Name,
    params: Params<Name>,
    everyMs: number | false,
  ): [Answer<Name> | undefined, () => void]
  /** Whether an answer says that Python, a row or a capability is not working. */
  hasTrouble(answer?: Trouble): boolean
  /** Fills one of DSH's slots with a view that follows the page's language and cannot harm its surroundings. */
  slot(ctx: Dsh, options: SlotOptions, View: View, Fallback?: View): View
  /** Draws `fallback`, or an apology, in place of children that throw. */
  Guard: React.ComponentType<{ fallback?: React.ReactNode; children?: React.ReactNode }>
  /** Clips its children to `lines`, with a button when there is more. The keyboard opens it by moving inside. */
  Fold: React.FC<{ lines: number; children?: React.ReactNode }>
  /** Whatever an answer says is wrong. */
  Problems: React.FC<{ answer?: Trouble }>
  /** A line of grey text. */
  Quiet: React.FC<{ text: Text; role?: string }>
  Icon: React.FC<{ name: 'messages' | 'chevron'; size?: number }>
}

interface Require {
  (name: 'react'): typeof React
  (name: string): Dsh
  async(path: string): Promise<Dsh>
}

type Plugin = { inject?: string[]; apply(ctx: Dsh): void }
export type MainFactory = (require: Require) => Plugin
export type KitFactory = (require: Require) => (ctx: Dsh) => Kit
export type FeatureFactory = (require: Require) => (kit: Kit) => Plugin

declare global {
  interface Window {
    __ModuleLoader__: { load(module: { id: string; chunk?: string; factory: (require: Require) => unknown }): void }
  }
}
