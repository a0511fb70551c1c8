// The types that the browser half's files share. Only the type checker reads this file.
import type * as React from 'react'

/** One of DSH's own objects. */
// biome-ignore lint/suspicious/noExplicitAny: DSH's types are not installed.
export type Dsh = any

// What the sidebar, the Teamwork page and the `@` menu draw. sidebar.py defines these values.

export type Words = { en: string; zh?: string }
/** A plain string is somebody's own text. */
export type Text = Words | string
export type Tone = 'neutral' | 'active' | 'good' | 'warning' | 'bad'
export type Part = 'work' | 'history'
export type Action = { id: string; label: Words; primary: boolean }
export type Arrow = { source: string; target: string; sort: 'writes' | 'waits' }
export type Mention = { name: string; description: string; address: string }
export type Selection = { search: string; filter: string; start: number; opened: string[] }

export interface Item {
  id: string
  key: string
  title: Text
  note: Text
  body: Text
  details: [Text, string][]
  /** Its texts are only their starts, until it is opened. */
  cut: boolean
  state: Words | null
  tone: Tone
  at: number | null
  link: string | null
  actions: Action[]
  after: Item[]
}

export interface Section {
  id: string
  title: Words
  items: Item[]
  order: number
  empty: Words | null
  search: boolean
  urgent: boolean
  paging: { total: number | null; next: number; filters: { id: string; label: Words; count: number }[] }
  arrows: Arrow[]
}

// What a person has chosen in a section.

/** It outlasts a reload. */
export type Lasting = { folded: boolean; filter: string }
/** `starts` has the start of each page after the first, up to the one on show. */
export type Browsing = { search: string; starts: number[]; opened: string[] }

export interface Choices {
  of(section: string): Lasting & Browsing
  change(section: string, changes: Partial<Lasting & Browsing>): void
  /** The same, for Python. */
  selections: Record<string, Selection>
}

export type Press = { section: string; item: string; action: string }
export type FailedPress = { section: Section; item: Item; problem: Problem }

// A row's settings. settings.py builds these values.

export interface Schema {
  type: string
  default?: unknown
  enum?: string[]
  items?: Schema
  description?: string
  'x-zh'?: string
}

export interface Setting {
  key: string
  label: Words
  choices: Record<string, Words>
  schema: Schema
  value: unknown
  computed: boolean
}

/** What a control holds. */
export type Draft = string | boolean
/** Null resets a setting to its default. */
export type Edit = Draft | null
/** By setting. An error that names no setting is under ''. */
export type Errors = Record<string, Words>

export interface Form {
  title: Words
  fields: Setting[]
  /** The keys in the patch file that are no settings, each with the setting that is nearest to it. */
  unknown: { key: string; meant: string | null }[]
  errors: Errors
  off: boolean
}

// What the page may ask. page.py and the bridge answer.

export type Problem = { text: Text; detail?: Text }
/** A row, or a capability of this DSH release, that does not work. */
export type Trouble = Problem & { sort: 'fault' | 'setup' | 'progress'; title: Words; row?: string }
/** `paused` is when all work was paused. */
export type Health = { troubles: Trouble[]; paused: number | null }
/** `starting` and `down` say why nothing could answer, and `error` why a request was refused. */
export type Failure = { starting?: Text; down?: Text; error?: Problem }
type Condition = Failure & Partial<Health>
type Selections = Record<string, Selection>

interface Requests {
  health: { params: Record<string, never>; result: Health }
  rows: { params: Record<string, never>; result: { rows: { id: string; name: string }[] } }
  attention: { params: { session?: string }; result: Health & { count: number } }
  sidebar: { params: { session: string; selections: Selections }; result: Health & { sections: Section[] } }
  overview: {
    params: { part: Part; session: string | null; selections: Selections }
    result: Health & { urgent: Section[]; sections: Section[]; only: Words | null }
  }
  press: { params: Press & { session?: string }; result: object }
  pause: { params: { paused: boolean }; result: object }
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
  source: { plugin: string; sender: string; senderTitle: string; messageKind: string; shown?: Words }
}

// How the files are loaded, and what the kit gives to each feature.

export type View = React.ComponentType<Dsh>
export type SlotOptions = { name: string; key?: string; id?: string; [option: string]: unknown }
/** A value that outlives the views that show it. `use` also draws a view again when it changes. */
export type Kept<T> = { get(): T; set(value: T): void; use(): T }
type Component<Props> = (props: Props) => React.ReactNode
type Children = { children?: React.ReactNode }
type Editing = { edit?: Edit; error?: Words; change(edit: Edit): void }

/** client.kit.js */
interface Base {
  bundle: string
  h: typeof React.createElement
  /** In the page's language. */
  say(text: Text): string
  /** The language that `say` picks now: 'en' or 'zh'. */
  language(): string
  /** It never rejects. */
  ask<Name extends Request>(request: Name, params: Params<Name>): Promise<Answer<Name>>
  /**
   * The latest answer, and a way to ask again now. It asks every `everyMs`; false pauses.
   * After `params` change, the old answer stays until there is a new one.
   */
  useAnswer<Name extends Request>(
    request: Name,
    params: Params<Name>,
    everyMs: number | false,
  ): [Answer<Name> | undefined, () => void]
  /** With a `storage` and a `name`, it also outlasts a reload. */
  kept<T>(initial: T, storage?: Storage, name?: string): Kept<T>
  /** Fills one of DSH's slots with a view that follows the page's language and cannot harm its surroundings. */
  slot(ctx: Dsh, options: SlotOptions, View: View, Fallback?: View): View
  openSession(session: string): void
  /** Opens our bundle on the Plugins page. */
  openSettings(): void
  /** The Teamwork page. `only` is the session that it is narrowed to. */
  teamwork: { id: string; only: Kept<string | null>; open(session: string | null): void }
  /** Draws `fallback`, or an apology, in place of children that throw. */
  Guard: React.ComponentType<Children & { fallback?: React.ReactNode }>
  /** A line of grey text. */
  Quiet: Component<{ text: Text; role?: string }>
}

export interface Kit extends Base {
  // client.widgets.js
  Icon: Component<{ name: 'messages' | 'chevron' | 'close' | 'pause'; size?: number }>
  /** It acts once for a double click, and not at all while `busy`. `blocked` only tells assistive software. */
  Button: Component<{
    text: Text
    primary?: boolean
    busy?: boolean
    blocked?: boolean
    'aria-describedby'?: string
    onPress(event: React.MouseEvent): unknown
  }>
  /** A time in seconds, as how long ago it was. */
  When: Component<{ at: number }>
  /** Exact text that folds to `lines`, with buttons to unfold it, to copy it, and to show each of `details`. */
  Passage: Component<{
    text: string
    lines: number
    details: [Text, string][]
    cut?: boolean
    open: boolean
    setOpen(open: boolean): void
  }>
  /** Why a press did not work, with a button that closes it. */
  Failed: Component<{ problem: Problem; close(): void }>
  /** Whatever an answer says is wrong or not ready. With `linked`, a row's trouble has a way to its settings. */
  Problems: Component<{ answer?: Condition; linked?: boolean }>
  /** Says that all work is paused. */
  Paused: Component<Children>
  /** Why a request did nothing, if it failed. */
  problemOf(answer: Failure): Problem | undefined
  /** How many things are not working, and need a person. */
  countTroubles(answer?: Condition): number
  /** The button that pauses or resumes, and its error. */
  usePause(paused: boolean, refresh: () => void): { button: React.ReactNode; failure: React.ReactNode }

  // client.picture.js, client.items.js and client.sections.js
  /** Draws `arrows` on both sides of its children, which are the list of `items`. */
  Picture: Component<Children & { items: Item[]; arrows: Arrow[] }>
  ItemView: Component<{
    item: Item
    urgent: boolean
    open: boolean
    setOpen(open: boolean): void
    press(action: string): Promise<void>
    problem?: Problem
    closeProblem(): void
  }>
  /** Gives a hook for the choices in one `place`. Folds and filters are the same for every session. */
  choicesOf(place: string): (session: string | null) => Choices
  Sections: Component<{
    sections: Section[]
    choices: Choices
    press(button: Press): Promise<Failure>
    refresh(): void
  }>

  // client.relays.js
  isRelay(message: Dsh): message is Relay
  /** The header, the body and the closing boundary. */
  partsOf(relay: Relay): { head: string; body: string; tail: string }
  /** Who it is from. `title` is the sender's title now, if this page knows it. */
  labelOf(relay: Relay, title?: string): string
  Bubble: Component<Children & { relay: Relay; useSessions: Dsh; useWorkspaces: Dsh }>

  // client.fields.js
  /** Blank means the default. What is not of the right type goes as typed, and Python says why. */
  toValue(schema: Schema, edit: Edit): unknown
  Field: Component<Editing & { setting: Setting }>
  /** A key that is no setting. Its edit is the key of the setting that it was `meant` to be, or null to remove it. */
  UnknownField: Component<Editing & { name: string; meant?: Setting }>
}

interface Require {
  (name: 'react'): typeof React
  (name: string): Dsh
  async(path: string): Promise<Dsh>
}

type Plugin = { inject?: string[]; apply(ctx: Dsh): void }
export type MainFactory = (require: Require) => Plugin
export type KitFactory = (require: Require) => (ctx: Dsh) => Base
export type KitPartFactory = (require: Require) => (kit: Kit) => Partial<Kit>
export type FeatureFactory = (require: Require) => (kit: Kit) => Plugin

declare global {
  interface Window {
    __ModuleLoader__: { load(module: { id: string; chunk?: string; factory: (require: Require) => unknown }): void }
  }
}
