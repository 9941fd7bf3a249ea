// Package result is the folder of the last step of a query, from vectors to Go values or to
// the bytes of an output format.
//
// It may use engine and what that may use, though it needs little beyond data.
package result
