// Package store holds nothing itself. Each package beneath it lets the driver read one kind of
// object store, and is imported for that effect alone:
//
//	import _ "github.com/mergetree/mergetree/store/s3"
//
// They are apart from the driver because the vendors' clients are large. docs/buckets.md has a
// recipe for each.
package store
