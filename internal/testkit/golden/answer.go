package golden

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	headerLines = 2 // names and types

	// Beyond these nobody reads the rows, and they would only swell the repository.
	maxRows  = 40
	maxBytes = 4 << 10
)

// An Answer is what ClickHouse made of a query.
type Answer struct {
	Lines  []string // names, types and, unless there is a digest, rows
	Digest string   // stands for the rows of a big answer
	Error  string   // the name of the error code, if the query failed
}

// Record makes output, in the format TSVWithNamesAndTypes, the case's answer.
func (c *Case) Record(output []byte) {
	header, rows := c.split(splitLines(output))
	if len(rows) > maxRows || len(output) > maxBytes {
		c.Answer = &Answer{Lines: header, Digest: c.digest(header, rows)}
		return
	}
	c.Answer = &Answer{Lines: slices.Concat(header, rows)}
}

// split separates the header from the rows, and sorts those if their order does not count.
func (c *Case) split(lines []string) (header, rows []string) {
	n := min(headerLines, len(lines))
	header, rows = lines[:n], lines[n:]
	if c.Unordered {
		rows = slices.Sorted(slices.Values(rows))
	}
	return header, rows
}

// digest counts and hashes rows. A hash knows no tolerance, so floats are rounded first.
func (c *Case) digest(header, rows []string) string {
	precisions := columnPrecisions(header)
	rounded := make([]string, len(rows))
	for i, row := range rows {
		cells := strings.Split(row, "\t")
		for j := range min(len(cells), len(precisions)) {
			cells[j] = precisions[j].round(cells[j])
		}
		rounded[i] = strings.Join(cells, "\t")
	}
	if c.Unordered {
		slices.Sort(rounded)
	}
	hash := sha256.New()
	for _, row := range rounded {
		_, _ = io.WriteString(hash, row+"\n") // a hash never fails
	}
	return fmt.Sprintf("%d rows, %x", len(rows), hash.Sum(nil)[:12])
}
