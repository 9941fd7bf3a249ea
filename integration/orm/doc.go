// Package orm tests the driver under sqlx, GORM, bun, ent and squirrel, and has an example for each.
package orm
