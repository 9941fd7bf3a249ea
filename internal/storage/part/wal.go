package part

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/serialization"
)

var logName = regexp.MustCompile(`^wal(_\d+_-?\d+)?\.bin$`)

// IsLog reports whether a file of a table's directory is a write-ahead log, in which older servers
// keep the parts that they hold only in memory.
func IsLog(name string) bool { return logName.MatchString(name) }

// A LogRecord adds or drops a part in memory:
//
//	u8      version, 0 or 1
//	        in version 1, a u8 and a string of metadata
//	u8      0 to add, 1 to drop
//	string  the part's name
//	        to add, a block in the Native format: varint columns, varint rows, and for each
//	        column a string name, a string type and its streams back to back
//
// The log keeps a part's record after a merge has written its rows to disk.
type LogRecord struct {
	Part    string
	Rows    int
	Dropped bool
}

// ReadLog returns a log's records. With an error, it returns those before the fault.
func ReadLog(ctx context.Context, path vfs.Path) (records []LogRecord, err error) {
	file, err := path.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer vfs.Release(file)
	for offset := int64(0); offset < file.Size(); {
		record, size, err := readLogRecord(ctx, file, offset)
		if err != nil {
			return records, fmt.Errorf("the record at offset %d: %w", offset, err)
		}
		records, offset = append(records, record), offset+int64(size)
	}
	return records, nil
}

// readLogRecord takes ever more bytes, since only decoding a record shows where it ends.
func readLogRecord(ctx context.Context, file vfs.File, offset int64) (record LogRecord, size int, err error) {
	left := min(file.Size()-offset, maxIndex)
	for wanted := int64(16 << 10); ; wanted *= 4 {
		data, err := file.Bytes(ctx, offset, int(min(wanted, left)), nil)
		if err != nil {
			return record, 0, err
		}
		c := cursor{rest: data}
		if record, err = parseLogRecord(&c); !errors.Is(err, errs.ErrCorrupt) || wanted >= left {
			return record, len(data) - len(c.rest), err
		}
	}
}

func parseLogRecord(c *cursor) (record LogRecord, err error) {
	version := c.uint8()
	if version == 1 {
		c.uint8()
		c.string()
	}
	action := c.uint8()
	if version > 1 || action > 1 {
		return record, errs.Corrupt("it is of no known format")
	}
	record = LogRecord{Part: c.string(), Dropped: action == 1}
	if !record.Dropped {
		record.Rows, err = skipBlock(c)
	}
	if c.failed {
		err = errs.Corrupt("it is cut short")
	}
	return record, err
}

func skipBlock(c *cursor) (rows int, err error) {
	columns := c.varint()
	rows = int(min(c.varint(), maxIndex))
	for ; columns > 0 && !c.failed; columns-- {
		column := serialization.Column{Name: c.string()}
		if column.Type, err = types.Parse(c.string()); err != nil {
			return 0, errs.Corrupt("column %q: %v", column.Name, err)
		}
		if rows == 0 {
			continue
		}
		size, err := serialization.Measure(column, c.rest, rows)
		if err != nil {
			return 0, fmt.Errorf("column %q: %w", column.Name, err)
		}
		c.take(uint64(size))
	}
	return rows, nil
}
