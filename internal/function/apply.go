package function

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Eval applies the function to rows of its arguments.
func (f *Func) Eval(a *vector.Arena, rows int, args ...vector.Vector) (vector.Vector, error) {
	return f.Apply(&Input{Arena: a, Rows: rows, Args: slices.Clone(args)})
}

// Apply computes one batch, doing the work once for constants and once for each entry of a
// dictionary, which a costly function makes of a column that repeats itself. It overwrites in.
func (f *Func) Apply(in *Input) (vector.Vector, error) {
	rows := in.Rows
	if f.Value != nil {
		return vector.Repeat(f.Value, rows), nil
	}
	if rows == 0 {
		return vector.New(f.Type), nil
	}
	if f.Volatile || in.Lambda != nil {
		return f.applyAroundNulls(in)
	}
	varying, last := 0, 0
	for i, arg := range in.Args {
		if _, constant := arg.(*vector.Const); !constant {
			varying, last = varying+1, i
		}
	}
	if varying == 0 {
		in.resizeConstants(1)
		value, err := f.applyAroundNulls(in)
		if err != nil {
			return nil, err
		}
		return vector.Repeat(value, rows), nil
	}
	dict, _ := in.Args[last].(*vector.Dict)
	if dict == nil && varying == 1 && f.codeRepeats != nil {
		dict = f.codeRepeats(in.Arena, in.Args[last])
	}
	if dict != nil && varying == 1 && dict.Values.Len() <= rows {
		return f.applyToEntries(in, last, dict)
	}
	return f.applyAroundNulls(in)
}

func (in *Input) resizeConstants(rows int) {
	in.Rows = rows
	for i, arg := range in.Args {
		if constant, ok := arg.(*vector.Const); ok {
			in.Args[i] = &vector.Const{Value: constant.Value, Rows: rows}
		}
	}
}

func (f *Func) applyToEntries(in *Input, position int, dict *vector.Dict) (vector.Vector, error) {
	if !f.Total {
		dict = dict.Used(in.Arena)
	}
	in.Args[position] = dict.Values
	in.resizeConstants(dict.Values.Len())
	entries, err := f.applyAroundNulls(in)
	if err != nil {
		return nil, err
	}
	switch entries.(type) {
	case *vector.Const, *vector.Dict:
		return entries.Take(in.Arena, dict.Codes), nil
	}
	return dict.Over(entries), nil
}

func (f *Func) applyAroundNulls(in *Input) (vector.Vector, error) {
	if !f.stripsNulls {
		return f.run(in)
	}
	a := in.Arena
	var nulls []uint8
	for i, arg := range in.Args {
		values, more := vector.SplitNulls(a, arg)
		in.Args[i], nulls = values, vector.UnionMask(a, nulls, more)
	}
	var result vector.Vector
	var err error
	if f.Total || in.Lambda != nil || simd.Count(nulls) == 0 {
		result, err = f.run(in)
	} else {
		result, err = f.runWhereNotNull(in, nulls)
	}
	if err != nil || !f.Type.IsNullable() {
		return result, err
	}
	values, own := vector.SplitNulls(a, result)
	return &vector.Nullable{Nulls: vector.UnionMask(a, nulls, own), Values: vector.Unwrap(a, values)}, nil
}

// runWhereNotNull keeps a kernel that can fail from the arbitrary values under NULL.
func (f *Func) runWhereNotNull(in *Input, nulls []uint8) (vector.Vector, error) {
	a := in.Arena
	present := vector.Alloc[uint8](a, len(nulls))
	simd.Not(present, nulls)
	rows := vector.Select(a, present)
	if len(rows) == 0 {
		return vector.Repeat(vector.Default(f.impl.Type), len(nulls)), nil
	}
	in.Args, in.Rows = vector.Batch{Columns: in.Args}.Take(a, rows).Columns, len(rows)
	result, err := f.run(in)
	if err != nil {
		return nil, err
	}
	return vector.Scatter(a, result, rows, len(nulls)), nil
}

func (f *Func) run(in *Input) (result vector.Vector, err error) {
	for i, arg := range f.Args {
		if arg.Const != nil {
			in.Args[i] = &vector.Const{Value: arg.Const, Rows: in.Rows}
		} else if in.Args[i], err = f.convert(in.Arena, i, in.Args[i]); err != nil {
			return nil, err
		}
	}
	return f.impl.Kernel(in)
}

func (f *Func) convert(a *vector.Arena, position int, v vector.Vector) (vector.Vector, error) {
	if f.conversions == nil || f.conversions[position] == nil {
		return v, nil
	}
	return f.conversions[position](a, v)
}
