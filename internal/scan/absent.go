package scan

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// bindDefaults prepares the DEFAULT and MATERIALIZED expressions that the parts may need for
// some columns, and those that these need in turn.
func (j *Job) bindDefaults(inputs []input) error {
	table := j.Scan.Table
	for _, in := range inputs {
		defined := table.Column(in.Name)
		if in.Virtual || defined.Default == nil || j.defaults[in.Name] != nil {
			continue
		}
		outdated := func(p index.SelectedPart) bool {
			stored, _ := p.Stored(j.Team.Context(), in.Name) // reading the column reports the error
			return stored == nil || !isCurrent(stored, defined)
		}
		if !slices.ContainsFunc(j.parts, outdated) {
			continue
		}
		value, err := j.bindDefault(defined)
		if err != nil {
			return err
		}
		if j.defaults == nil {
			j.defaults = make(map[string]*computation)
		}
		j.defaults[in.Name] = newComputation(table, value)
		if err := j.bindDefaults(j.defaults[in.Name].inputs); err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) bindDefault(defined *catalog.Column) (expr.Expr, error) {
	env, options := *j.Env, *j.Env.Settings
	env.Settings, options.SessionZone = &options, j.Env.WriterZone()
	value, err := j.Scan.Table.Bind(defined.Default, options.SessionZone)
	if err != nil {
		return nil, err
	}
	return expr.Cast(&env, value, defined.Type)
}

// absent gives a column that the part lacks.
func (c *partColumns) absent(defined *catalog.Column) (loader, error) {
	if c.job.defaults[defined.Name] != nil || defined.Type.Kind != types.KindArray {
		return c.defaults(defined)
	}
	sibling, err := c.sibling(defined.Name)
	if sibling == nil || err != nil {
		return repeated(TypeDefault(defined.Type)), err
	}
	sizes, err := c.field(input{plan.Origin{Name: sibling.Name, Subcolumn: "size0"}, types.UInt64})
	if err != nil {
		return nil, err
	}
	element := TypeDefault(defined.Type.Elem())
	return func(seg segment) (vector.Vector, error) {
		lengths, err := sizes.read(seg)
		if err != nil {
			return nil, err
		}
		offsets := vector.Zeros[int](c.arena, seg.rows+1)
		for i, length := range vector.Values[uint64](c.arena, lengths) {
			offsets[i+1] = offsets[i] + int(length)
		}
		return &vector.Array{Offsets: offsets, Elems: vector.Repeat(element, offsets[seg.rows])}, nil
	}, nil
}

// sibling returns a member of the same Nested that the part has, or nil.
func (c *partColumns) sibling(member string) (*catalog.Column, error) {
	dot := strings.IndexByte(member, '.')
	if dot <= 0 || !c.job.Scan.Table.HasNested() {
		return nil, nil
	}
	for _, other := range c.job.Scan.Table.Columns {
		if other.Type == nil || other.Type.Kind != types.KindArray || !strings.HasPrefix(other.Name, member[:dot+1]) {
			continue
		}
		if stored, err := c.part.Stored(c.job.Team.Context(), other.Name); stored != nil || err != nil {
			return other, err
		}
	}
	return nil, nil
}

// defaults gives a column's expression, or else the default of its type.
func (c *partColumns) defaults(defined *catalog.Column) (loader, error) {
	value := c.job.defaults[defined.Name]
	if value == nil {
		return repeated(TypeDefault(defined.Type)), nil
	}
	arguments := stage{inputs: value.inputs}
	if err := arguments.open(c); err != nil {
		return nil, err
	}
	c.fallible = c.fallible || value.guarded
	compute := func(batch vector.Batch) (vector.Vector, error) {
		results, err := value.program.Run(c.arena, batch)
		if err != nil {
			return nil, c.about(defined.Name, err)
		}
		return results[0], nil
	}
	return func(seg segment) (vector.Vector, error) {
		columns, err := readAll(arguments.fields, seg)
		switch {
		case err != nil:
			return nil, err
		case value.guarded:
			return seg.onLiveRows(c.arena, columns, compute)
		}
		return compute(vector.Batch{Columns: columns, Rows: seg.rows})
	}, nil
}

// TypeDefault is vector.Default, except that an absent Date32 is 1900-01-01.
func TypeDefault(t *types.Type) vector.Vector {
	const firstDate32 int32 = -25567
	switch t.Kind {
	case types.KindDate32:
		return vector.Of(firstDate32)
	case types.KindLowCardinality:
		return TypeDefault(t.Elem())
	case types.KindTuple:
		tuple := &vector.Tuple{Rows: 1}
		for _, element := range t.Elems {
			tuple.Fields = append(tuple.Fields, TypeDefault(element))
		}
		return tuple
	}
	return vector.Default(t)
}
