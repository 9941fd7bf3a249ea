package pack

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/partition"
)

// PartitionID returns the id that the part's name begins with.
func (p *Contents) PartitionID() string {
	key, columns := make([]*types.Type, len(p.PartitionKey)), make([]vector.Vector, len(p.PartitionKey))
	for i, column := range p.PartitionKey {
		key[i], columns[i] = column.Type, column.Values
	}
	return partition.ID(key, columns, 0)
}
