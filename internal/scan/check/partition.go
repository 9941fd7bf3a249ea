package check

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
	"github.com/mergetree/mergetree/serialization"
)

// otherPartitions returns the ids of the partitions that are known not to have a value.
// One whose parts are too damaged to tell is not among them, so that its damage shows.
func (c Checker) otherPartitions(table *catalog.Table, value parse.Expr, parts []partResult) (map[string]bool, error) {
	keyTypes, err := c.Binder.KeyTypes(table, catalog.StoredKey(table.PartitionKey.Exprs))
	if err != nil || len(keyTypes) == 0 {
		return nil, err
	}
	given, err := c.Binder.Constant(value)
	if err != nil {
		return nil, err
	}
	keyType := types.Tuple(keyTypes...)
	if len(keyTypes) == 1 && given.Type().Kind != types.KindTuple {
		keyType = keyTypes[0]
	}
	converted, err := expr.Cast(c.Binder.Env, given, keyType)
	if err != nil {
		return nil, err
	}
	constant, ok := converted.(*expr.Const)
	if !ok {
		return nil, fmt.Errorf("%s is no partition of %s", parse.Format(value), table)
	}
	write, err := text.NewWriter(keyType, text.Quoted, c.Binder.Env.Settings.SessionZone)
	if err != nil {
		return nil, err
	}
	wanted, others := string(write(nil, constant.Value, 0)), map[string]bool{}
	for _, p := range parts {
		if p.opened == nil || p.IsPatch() {
			continue
		}
		stored := vector.New(keyType)
		blob, err := p.opened.PartitionValue(c.Binder.Context)
		if err == nil {
			_, err = serialization.DecodeValue(stored, keyType, blob.Data)
		}
		if err == nil {
			others[p.Partition] = string(write(nil, stored, 0)) != wanted
		}
	}
	return others, nil
}
