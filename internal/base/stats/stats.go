// Package stats holds the figures that describe the work of one query.
package stats

import (
	"sync/atomic"
	"time"
)

// Stats describes the work of one query, its subqueries included.
type Stats struct {
	// RowsRead counts the rows of the granules that any column was read from.
	RowsRead int64 `json:"rows_read"`
	// BytesRead counts the compressed bytes of column data that were read.
	BytesRead int64 `json:"bytes_read"`
	// Requests and BytesFetched count what stores were asked for and sent, of data and metadata.
	Requests     int64 `json:"requests,omitempty"`
	BytesFetched int64 `json:"bytes_fetched,omitempty"`
	// PeakMemory is the most memory that the query was charged for at one time, in bytes.
	PeakMemory int64 `json:"peak_memory"`
	// Indexes lists each index that was consulted, in order.
	Indexes []IndexStats `json:"indexes,omitempty"`
	// Lost lists what the setting salvage left out.
	Lost []Loss `json:"lost,omitempty"`
}

// Fetches counts the requests to stores, and the bytes of their objects that came back.
type Fetches struct{ Requests, Bytes atomic.Int64 }

// MoveTo adds the counts to another's, and starts them again.
func (f *Fetches) MoveTo(other *Fetches) {
	if f.Requests.Load() > 0 {
		other.Requests.Add(f.Requests.Swap(0))
		other.Bytes.Add(f.Bytes.Swap(0))
	}
}

// A Loss is consecutive rows of one part that could not be read. Granules and rows are counted
// from 0 in their part.
type Loss struct {
	// Table is the table's name, with its database.
	Table string `json:"table"`
	Part  string `json:"part"`

	FirstGranule int `json:"first_granule"`
	// Granules is 0 if the part could not be opened.
	Granules int `json:"granules"`
	FirstRow int `json:"first_row"`
	// Rows is 0 if the damage leaves their number unknown.
	Rows int `json:"rows"`
	// Cause is the error that the query would have ended with.
	Cause string `json:"cause"`
}

// Lose adds the losses that are not listed yet, since a statement may read a table twice.
func Lose(s *Stats, losses []Loss) {
	if len(losses) == 0 {
		return
	}
	listed := make(map[Loss]bool, len(s.Lost))
	for _, loss := range s.Lost {
		listed[loss] = true
	}
	for _, loss := range losses {
		if !listed[loss] {
			s.Lost = append(s.Lost, loss)
		}
	}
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

// Work is what one operator did, over all its runs.
type Work struct {
	Rows int64
	// Time is that of the operator and all below it, without what those above did with its rows.
	Time time.Duration
}
