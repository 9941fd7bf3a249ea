// Package stats holds the figures that describe the work of one query.
package stats

// Stats describes the work of one query, its subqueries included.
type Stats struct {
	// RowsRead counts the rows of the granules that any column was read from.
	RowsRead int64 `json:"rows_read"`
	// BytesRead counts the compressed bytes of column data that were read.
	BytesRead int64 `json:"bytes_read"`
	// PeakMemory is the most memory that the query was charged for at one time, in bytes.
	PeakMemory int64 `json:"peak_memory"`
	// Indexes lists each index that was consulted, in order.
	Indexes []IndexStats `json:"indexes,omitempty"`
}

// IndexStats says how much of a table one index left to read.
type IndexStats struct {
	// Table is the table's name, with its database.
	Table string `json:"table"`
	// Index is "partition", "primary key", "condition cache" or the name of a skip index.
	Index string `json:"index"`

	PartsBefore    int `json:"parts_before"`
	PartsAfter     int `json:"parts_after"`
	GranulesBefore int `json:"granules_before"`
	GranulesAfter  int `json:"granules_after"`
}
