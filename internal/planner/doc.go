// Package planner is the folder of the way from a statement to a plan: the MySQL dialect,
// arguments, the binder, bound expressions, the plan's nodes and the system tables.
//
// It may use function, storage and what those may use, but nothing that runs a plan.
package planner
