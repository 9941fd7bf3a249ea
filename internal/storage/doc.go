// Package storage is the folder of what lies on disk, from the outside in: file systems, archives
// and backups; a server's configuration and disks; places; the catalog of tables; parts; and the
// columns, frames and codecs of a part. It finds and reads them, and evaluates no expression.
//
// It may use base, kernel, data, parse and serialization.
package storage
