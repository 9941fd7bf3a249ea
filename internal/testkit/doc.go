// Package testkit is the folder of what serves only tests: fixtures, recorded answers, a failing
// file system, and the tests that span the whole module.
//
// It is the last in the import order, so it may use everything, and only tests may use it.
package testkit
