// The route that the browser half calls, behind DSH's own sign-in.

/** @param {any} ctx @param {import('./child.js').Child} child */
export function page(ctx, child) {}
