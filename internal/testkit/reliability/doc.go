// Package reliability has only tests. They put the driver, through database/sql, under damage,
// load, tight memory and oversized queries, and check what docs/reliability.md promises.
package reliability
