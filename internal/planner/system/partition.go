package system

import (
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/serialization"
)

// partition spells a part's partition value, or failing that gives its id.
func (t Tables) partition(p activePart) string {
	key := p.table.definition().PartitionKey
	if len(key.Exprs) == 0 {
		return "tuple()"
	}
	keyTypes, err := t.KeyTypes(p.table.definition(), catalog.StoredKey(key.Exprs))
	if err != nil || !p.isOpen() {
		return p.Partition
	}
	valueType := types.Tuple(keyTypes...)
	if len(keyTypes) == 1 {
		valueType = keyTypes[0]
	}
	value := vector.New(valueType)
	p.table.preload("partition", func(each *catalog.TablePart) { _, _ = each.PartitionValue(t.Context) })
	blob, err := p.opened.PartitionValue(t.Context)
	if err == nil {
		_, err = serialization.DecodeValue(value, valueType, blob.Data)
	}
	write, unwritable := text.NewWriter(valueType, text.Plain, t.Env.Settings.SessionZone)
	if err != nil || unwritable != nil {
		return p.Partition
	}
	return string(write(nil, value, 0))
}

// bound is one end of the range of the partition key's one column of dates or of times, or else zero.
func (t Tables) bound(name string, want *types.Type, end int) field[activePart] {
	return field[activePart]{name, want, func(column vector.Builder, p activePart) {
		if value := t.rangeEnd(p, want, end); value != nil {
			column.Append(value)
		} else {
			column.AppendZeros(1)
		}
	}}
}

func (t Tables) rangeEnd(p activePart, want *types.Type, end int) vector.Vector {
	if p.Dated && want == types.Date {
		return vector.Of([]uint16{p.MinDay, p.MaxDay}[end])
	}
	if !p.isOpen() {
		return nil
	}
	definition := p.table.definition()
	for _, name := range definition.PartitionKey.Columns {
		have := definition.Column(name).Type
		if have == nil || have.IsDate() != want.IsDate() || have.IsDateTime() != want.IsDateTime() {
			continue
		}
		p.table.preload("minmax "+name, func(each *catalog.TablePart) { _, _ = each.MinMax(t.Context, name) })
		blob, err := p.opened.MinMax(t.Context, name)
		convert, impossible := cast.New(have, want, cast.Plain, t.Env.Settings.SessionZone)
		if err != nil || impossible != nil || len(blob.Data) != 2*have.Width() {
			return nil
		}
		value, _ := convert(nil, vector.New(have).(vector.Raw).FromData(blob.Data).Slice(nil, end, end+1))
		return value
	}
	return nil
}
