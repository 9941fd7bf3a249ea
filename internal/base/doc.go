// Package base is the folder of what everything else stands on: kinds of error, the lexer, the
// calendar, settings, caches, a query's figures and the accounting of memory.
//
// It is the first in the import order, so it uses nothing else of this module.
package base
