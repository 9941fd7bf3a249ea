// Package exec is the folder of what the engine's operators are made of: the pool of workers,
// spill files, and the structures that group, sort and join rows.
//
// It may use optimize, planner and what those may use. It reads no table.
package exec
