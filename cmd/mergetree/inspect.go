package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/mergetree/mergetree/cmd/mergetree/internal/terminal"
)

// A listing is a query whose last three values are a size on disk, the same uncompressed, and why
// the thing cannot be read.
type listing struct {
	titles []string // of the values before those
	counts int      // how many of the last of them are numbers
	query  string
}

func tableListing() listing {
	return listing{[]string{"Table", "Engine", "Parts", "Rows"}, 2, `
		WITH if(read_error = '', '-', '?') AS none
		SELECT concat(database, '.', name), engine, ifNull(toString(active_parts), none), ifNull(toString(total_rows), none),
			ifNull(total_bytes, 0), ifNull(total_bytes_uncompressed, 0), read_error
		FROM system.tables WHERE lower(database) NOT IN ('system', 'information_schema') OR ` + storedTables + `
		ORDER BY database, name`}
}

func detailListings() []listing {
	const sizes, ofTable = "ifNull(data_compressed_bytes, 0), ifNull(data_uncompressed_bytes, 0)", " WHERE database = ? AND `table` = ?"
	return []listing{
		{[]string{"Column", "Type"}, 0, "SELECT name, type, " + sizes + ", '' FROM system.columns" + ofTable + " ORDER BY position"},
		{[]string{"Index", "Type"}, 0, "SELECT name, type_full, " + sizes + ", '' FROM system.data_skipping_indices" + ofTable},
		{[]string{"Part", "Layout", "Rows"}, 1, "SELECT if(name = '', '?', name), part_type, ifNull(toString(`rows`), '?'), " + sizes +
			", read_error FROM system.parts" + ofTable + " AND active ORDER BY partition_id, min_block_number"},
	}
}

// readErrors returns those of a listing's rows.
func readErrors(rows [][]string) (messages []string) {
	for _, row := range rows {
		if message := row[len(row)-1]; message != "" {
			messages = append(messages, message)
		}
	}
	return messages
}

func (a *app) inspect(ctx context.Context, args []string) error {
	dsn, names, err := parseArguments(flag.NewFlagSet("inspect", flag.ContinueOnError), args)
	if err != nil {
		return err
	}
	db, err := a.openWithProgress(ctx, dsn)
	if err != nil {
		return err
	}
	defer db.close()
	var report string
	var faults []string
	if len(names) == 0 {
		report, faults, err = a.listTables(ctx, db)
	} else {
		report, faults, err = a.describeTables(ctx, db, names)
	}
	if err != nil {
		return err
	}
	for _, fault := range faults {
		report += terminal.Printable("Damaged or unreadable: "+fault) + "\n"
	}
	if _, err := fmt.Fprint(a.Out, report); err != nil || len(faults) == 0 {
		return err
	}
	return errIncomplete
}

func (a *app) listTables(ctx context.Context, db *database) (report string, faults []string, err error) {
	rows, err := db.texts(ctx, tableListing().query)
	if err != nil {
		return "", nil, err
	}
	unread, err := db.unread(ctx)
	return a.chart(tableListing(), rows) + unread, readErrors(rows), err
}

func (a *app) describeTables(ctx context.Context, db *database, names []string) (report string, faults []string, err error) {
	tables, err := db.tables(ctx, names)
	if err != nil {
		return "", nil, err
	}
	var sections []string
	for _, t := range tables {
		engines, err := db.texts(ctx, "SELECT engine_full FROM system.tables WHERE database = ? AND name = ?", t.Database, t.Table)
		if err != nil {
			return "", nil, err
		}
		sections = append(sections, t.String()+"\n"+strings.Join(slices.Concat(engines...), "")+"\n")
		for _, l := range detailListings() {
			rows, err := db.texts(ctx, l.query, t.Database, t.Table)
			if err != nil {
				return "", nil, err
			}
			if faults = append(faults, readErrors(rows)...); len(rows) > 0 {
				sections = append(sections, a.chart(l, rows))
			}
			if slices.ContainsFunc(rows, func(row []string) bool { return l.titles[1] == "Layout" && row[1] == "Compact" }) {
				sections = append(sections, "Compact parts record no sizes of columns, so those leave them out.\n")
			}
		}
	}
	return strings.Join(sections, "\n"), slices.Compact(faults), nil
}

// widestCell keeps a long type, such as an Enum, from pushing the bars off the screen.
const widestCell = 48

// chart aligns the rows of a listing, and gives each a bar for its size, or the mark of damage.
func (a *app) chart(l listing, rows [][]string) string {
	cells, sizes := [][]string{append(slices.Clone(l.titles), "Size", "Ratio")}, []int64{0}
	for _, row := range rows {
		n := len(l.titles)
		stored, _ := strconv.ParseInt(row[n], 10, 64) // the query gives numbers
		plain, _ := strconv.ParseInt(row[n+1], 10, 64)
		if row[n], row[n+1] = "-", "-"; stored > 0 {
			row[n], row[n+1] = size(stored), fmt.Sprintf("%.1fx", float64(plain)/float64(stored))
		}
		row[1] = runewidth.Truncate(row[1], widestCell, "…")
		cells, sizes = append(cells, slices.Clone(row[:n+2])), append(sizes, stored)
	}
	lines := align(cells, len(l.titles)-l.counts)
	width, largest := barWidth, float64(max(slices.Max(sizes), 1))
	if a.Out.IsTerminal() {
		width = min(max(a.Out.Width()-runewidth.StringWidth(lines[0])-1, 0), 2*barWidth)
	}
	for i := range lines {
		last := terminal.Bar(float64(sizes[i])/largest, width)
		if i > 0 && readErrors(rows[i-1:i]) != nil {
			last = "DAMAGED OR UNREADABLE"
		}
		lines[i] = strings.TrimRight(lines[i]+last, " ") + "\n"
	}
	return strings.Join(lines, "")
}

// align makes lines of equal width. The columns from firstNumber on are flush right.
func align(cells [][]string, firstNumber int) []string {
	lines := make([]string, len(cells))
	for column := range cells[0] {
		width, fill := 0, runewidth.FillRight
		if column >= firstNumber {
			fill = runewidth.FillLeft
		}
		for _, row := range cells {
			row[column] = strings.ReplaceAll(terminal.Printable(row[column]), "\n", "␊")
			width = max(width, runewidth.StringWidth(row[column]))
		}
		for i, row := range cells {
			lines[i] += fill(row[column], width) + "  "
		}
	}
	return lines
}
