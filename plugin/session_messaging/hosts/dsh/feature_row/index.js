// DSH serves the browser half of the package nearest to a row's file, and refuses to start if two files lead to the
// same one. The package.json beside this file keeps the feature rows from claiming it as well as the main row.
export { apply, inject } from '../bridge/row.js'
