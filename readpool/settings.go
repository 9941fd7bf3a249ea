package readpool

import "time"

// Settings shape a Pool. The comments give ClickHouse's names for them.
type Settings struct {
	Workers int // max_threads

	// A task is full when it reaches either size. Zero turns that measure off.
	MinRows  int64 // merge_tree_min_rows_for_concurrent_read
	MinBytes int64 // merge_tree_min_bytes_for_concurrent_read

	Backoff Backoff
	Now     func() time.Time // nil means time.Now
}

// Backoff says when slow reads retire a worker. Its zero value means never.
type Backoff struct {
	MinLatency     time.Duration // read_backoff_min_latency_ms: quicker reads are never slow
	MaxThroughput  int64         // read_backoff_max_throughput, in bytes a second
	MinInterval    time.Duration // read_backoff_min_interval_between_events_ms
	MinEvents      int           // read_backoff_min_events: slow reads for each retirement
	MinConcurrency int           // read_backoff_min_concurrency: workers that always stay
}

// DefaultSettings returns ClickHouse's defaults, for the given number of workers.
func DefaultSettings(workers int) Settings {
	return Settings{
		Workers:  workers,
		MinRows:  163_840,
		MinBytes: 240 << 20,
		Backoff: Backoff{
			MinLatency:     time.Second,
			MaxThroughput:  1 << 20,
			MinInterval:    time.Second,
			MinEvents:      2,
			MinConcurrency: 1,
		},
	}
}

const (
	// usualGranuleRows stands in where a part's granule size is unknown.
	usualGranuleRows = 8192

	// maxTaskSize keeps arithmetic on task sizes from overflowing, whatever the settings.
	maxTaskSize = 1 << 30
)

// taskSize is the number of the part's granules that fill a task.
func (s *Settings) taskSize(ranges *PartRanges) int {
	size := int64(maxTaskSize)
	if s.MinRows > 0 {
		rows := ranges.GranuleRows
		if rows <= 0 {
			rows = usualGranuleRows
		}
		size = min(size, ceilDiv(s.MinRows, rows))
	} else if s.MinBytes <= 0 || ranges.GranuleBytes <= 0 {
		return 1
	}
	if s.MinBytes > 0 && ranges.GranuleBytes > 0 {
		size = min(size, ceilDiv(s.MinBytes, ranges.GranuleBytes))
	}
	return int(size)
}

// ceilDiv divides positive numbers, rounding up.
func ceilDiv[T int | int64](a, b T) T { return (a-1)/b + 1 }
