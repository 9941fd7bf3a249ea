package differential

import (
	"fmt"
	"slices"
	"strings"
)

// An executor runs a statement in ClickHouse, and reports whether it was accepted.
type executor func(statement string) bool

const zones = "Asia/Tokyo|America/New_York|Asia/Kathmandu"

// buildTable creates a table and takes it through inserts and changes, as a server in a zone would.
// ClickHouse gives a table the session's zone when it is created or attached.
func buildTable(d dice, name, zone string, run executor) (*table, error) {
	setZone := func(zone string) { run("SET session_timezone = '" + zone + "'") }
	for range 50 {
		t, create := newTable(d, name)
		// ClickHouse's FINAL relies on the order of a part, so it cannot judge one from another zone.
		if t.moved = !t.merging && d.oneIn(3); t.moved {
			setZone(d.choose("UTC|" + zones))
		} else {
			setZone(zone)
		}
		if !run(create) {
			continue
		}
		if !t.insert(d, run) {
			run("DROP TABLE " + name + " SYNC")
			continue
		}
		if t.moved {
			setZone(zone)
			run("DETACH TABLE " + name + " SYNC")
			run("ATTACH TABLE " + name)
		}
		for range d.IntN(4) {
			if d.oneIn(2) {
				t.change(d, run)
			}
			t.insert(d, run)
		}
		if d.oneIn(3) {
			t.change(d, run)
		}
		if d.oneIn(4) {
			// Only one change is left pending, because ClickHouse makes the next wait for it.
			t.stalled = true
			run("SYSTEM STOP MERGES " + name)
			t.alter(d, func(statement string) bool { return run(statement + " SETTINGS mutations_sync = 0, alter_sync = 0") })
			t.insert(d, run)
		}
		return t, nil
	}
	return nil, fmt.Errorf("ClickHouse refused every definition of table %s", name)
}

func (t *table) insert(d dice, run executor) bool {
	var names, formulas []string
	for _, c := range t.columns {
		if !c.computed {
			names, formulas = append(names, c.name), append(formulas, c.formula)
		}
	}
	rows := d.between(1, pick(d, []int{10, 100, 100, 300}))
	if d.oneIn(25) {
		rows = d.between(3000, 12000)
	}
	first := t.rows + 1 // 0 is for the missing side of an outer join
	t.rows += rows
	return run(fmt.Sprintf("INSERT INTO %s (%s) SELECT\n  %s\nFROM (SELECT toUInt32(number) AS id FROM numbers(%d, %d)) SETTINGS optimize_on_insert = %d",
		t.name, strings.Join(names, ", "), strings.Join(formulas, ",\n  "), first, rows, d.IntN(2)))
}

func (t *table) someRows(d dice) string {
	if d.oneIn(2) {
		return fmt.Sprintf("id %% %d = 1", d.between(2, 9))
	}
	first := d.IntN(t.rows)
	return fmt.Sprintf("id BETWEEN %d AND %d", first, first+d.IntN(60))
}

// freeColumn returns the place of a column that no key or index uses.
func (t *table) freeColumn(d dice) (int, bool) {
	for _, i := range d.Perm(len(t.columns)) {
		if c := t.columns[i]; !c.inKey && !c.computed {
			return i, true
		}
	}
	return 0, false
}

// change alters the table's rows, its parts or its definition.
func (t *table) change(d dice, run executor) {
	switch d.IntN(8) {
	case 0, 1:
		run(fmt.Sprintf("DELETE FROM %s WHERE %s SETTINGS lightweight_delete_mode = '%s'",
			t.name, t.someRows(d), d.choose("alter_update|alter_update|lightweight_update")))
	case 2, 3:
		c := &t.columns[1+d.IntN(len(t.columns)-1)]
		c.patched = true
		run(fmt.Sprintf("UPDATE %s SET %s = %s WHERE %s", t.name, c.name, strings.ReplaceAll(c.formula, "(id", "(id + 7"), t.someRows(d)))
	case 4:
		run("OPTIMIZE TABLE " + t.name + " FINAL")
	default:
		t.alter(d, run)
	}
}

// alter runs one ALTER TABLE, and follows it if ClickHouse does.
func (t *table) alter(d dice, run executor) {
	alter := func(format string, arguments ...any) bool {
		return run("ALTER TABLE " + t.name + " " + fmt.Sprintf(format, arguments...))
	}
	i, free := t.freeColumn(d)
	c := &t.columns[i]
	switch choice := d.IntN(9); {
	case choice == 0:
		alter("DELETE WHERE %s", t.someRows(d))
	case choice == 1:
		alter("ADD %s", t.index(d))
	case choice < 4 || !free:
		added := newColumn(d, t.freshName(t.name), randomType(d, 2))
		value := pick(d, []string{"", "", " DEFAULT " + added.formula, " MATERIALIZED " + added.formula, " ALIAS " + added.formula})
		// A formula casts text to an array of the type, which is not supported for Dynamic.
		if d.oneIn(4) || value != "" && strings.Contains(added.of.name, "Dynamic") {
			added, value = newColumn(d, added.name, stringType), " DEFAULT ifNull(toString("+pick(d, t.columns).name+"), '')"
		}
		added.computed = value != "" && !strings.HasPrefix(value, " DEFAULT")
		if alter("ADD COLUMN %s %s%s", added.name, added.of.name, value) {
			t.columns = append(t.columns, added)
		}
	case choice == 4:
		if alter("DROP COLUMN %s", c.name) {
			t.columns = slices.Delete(t.columns, i, i+1)
		}
	case choice < 7 && t.stalled && c.patched: // ClickHouse would read its subcolumns without the patch
	case choice < 7:
		if name := t.freshName(t.name); alter("RENAME COLUMN %s TO %s", c.name, name) {
			c.name = name
		}
	default:
		if wider := widen(d, c.of); alter("MODIFY COLUMN %s %s", c.name, wider.name) {
			*c = newColumn(d, c.name, wider)
		}
	}
}

// widen returns a type to which every value of t converts, since a failed mutation blocks the table.
func widen(d dice, t dataType) dataType {
	switch {
	case !t.scalar:
		return t
	case t.isNullable():
		return nullable(stringType)
	case t.kind == kindInt:
		return pick(d, []dataType{int64Type, nullable(int64Type), uint8Type, stringType})
	case strings.HasPrefix(t.name, "LowCardinality"):
		return stringType
	}
	return pick(d, []dataType{nullable(t), stringType})
}
