// Package data is the folder of types and values in memory: type names, vectors, their text
// forms, casts, subcolumns and hash tables. Nothing in it reads a file or a query.
//
// It may use base and kernel.
package data
