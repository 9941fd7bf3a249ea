package bind

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/function/window"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A windowCall is one use of a function with OVER.
type windowCall struct {
	function  *window.Func
	args      []expr.Expr
	partition []expr.Expr
	order     []orderKey
	output    *expr.Column
}

func (*windowCall) provide(_ *stage, column *expr.Column) error {
	return fmt.Errorf("the window function %s can only be in the result, QUALIFY or ORDER BY", column)
}

func (s *scope) windowCall(syntax *parse.Call) (expr.Expr, error) {
	b := s.block
	if b.deferred == nil {
		return nil, fmt.Errorf("the window function %s cannot be used outside a query", syntax.Name)
	}
	name, params, args, err := s.aggregateParts(syntax)
	if err != nil {
		return nil, err
	}
	if args, err = each(args, s.knownIfLate); err != nil { // as for the offset of lag
		return nil, err
	}
	over, err := b.definedWindow(syntax.Over, b.syntax.Windows)
	if err != nil {
		return nil, err
	}
	call := &windowCall{args: args}
	if call.partition, err = s.list(over.PartitionBy); err != nil {
		return nil, err
	}
	if call.order, err = orderKeys(over.OrderBy, func(e parse.Expr) ([]expr.Expr, error) { return s.list([]parse.Expr{e}) }); err != nil {
		return nil, err
	}
	stated := window.Call{Name: name, Params: describe(params), Args: describe(args), Nulls: syntax.Nulls}
	for _, key := range call.order {
		stated.OrderBy = append(stated.OrderBy, key.value.Type())
	}
	if stated.Frame, err = s.frame(over.Frame); err != nil {
		return nil, err
	}
	if call.function, err = window.Resolve(s.env, stated); err != nil {
		return nil, err
	}
	call.output = expr.NewColumn(name+"("+expr.Join(args)+") OVER ...", call.function.Type)
	b.windows, b.deferred[call.output] = append(b.windows, call), call
	return call.output, nil
}

// rowNumber binds rowNumberInAllBlocks(), which is row_number() OVER () from 0.
func (s *scope) rowNumber(*parse.Call) (expr.Expr, error) {
	b := s.block
	if b.numbering == nil {
		if _, err := s.windowCall(&parse.Call{Name: "row_number", Over: &parse.Window{}}); err != nil {
			return nil, err
		}
		last := len(b.windows) - 1
		b.numbering, b.windows = b.windows[last], b.windows[:last]
		b.numbering.output.Name = "rowNumberInAllBlocks()"
	}
	number, err := s.apply("minus", b.numbering.output, expr.Unsigned(1))
	if err != nil {
		return nil, err
	}
	return s.apply("toUInt64", number)
}

// numbersLast reports whether rowNumberInAllBlocks counts the rows that ORDER BY and LIMIT give. As in ClickHouse,
// it does unless those or DISTINCT need its value.
func (b *block) numbersLast() (bool, error) {
	if b.numbering == nil || b.syntax.Distinct || len(b.order) == 0 {
		return false, nil
	}
	if b.syntax.LimitBy != nil || b.hasFill() || len(b.elements) > 0 {
		return false, errs.Unsupported("rowNumberInAllBlocks beside LIMIT BY, WITH FILL or arrayJoin; use row_number() OVER (...)")
	}
	return !slices.ContainsFunc(b.order, func(key orderKey) bool { return slices.Contains(expr.Columns(key.value), b.numbering.output) }), nil
}

func (b *block) buildNumbering(st *stage) {
	if call := b.numbering; call != nil {
		st.push(&plan.Window{Unary: st.input(), Calls: []plan.WindowCall{{Func: call.function, Output: call.output}}})
	}
}

// definedWindow completes a window from the named one that it extends, which is defined before it.
func (b *block) definedWindow(over *parse.Window, defined []parse.NamedWindow) (parse.Window, error) {
	if over.Base == "" {
		return *over, nil
	}
	i := slices.IndexFunc(defined, func(w parse.NamedWindow) bool { return w.Name == over.Base })
	if i < 0 {
		return *over, errs.Unknown("window", over.Base, nil)
	}
	whole, err := b.definedWindow(defined[i].Window, defined[:i])
	if over.PartitionBy != nil || over.OrderBy != nil && whole.OrderBy != nil || !over.Bare && whole.Frame != nil {
		return whole, fmt.Errorf("a window cannot override what %s defines", over.Base)
	}
	if over.OrderBy != nil {
		whole.OrderBy = over.OrderBy
	}
	if over.Frame != nil {
		whole.Frame = over.Frame
	}
	return whole, err
}

func (s *scope) frame(syntax *parse.Frame) (*window.Frame, error) {
	if syntax == nil {
		return nil, nil
	}
	bounds, err := each([]parse.Bound{syntax.Start, syntax.End}, func(bound parse.Bound) (window.Bound, error) {
		if bound.Offset == nil {
			return window.Bound{Kind: bound.Kind}, nil
		}
		offset, err := s.constant(bound.Offset)
		if err != nil {
			return window.Bound{}, err
		}
		return window.Bound{Kind: bound.Kind, Offset: expr.Describe(offset)}, nil
	})
	if err != nil {
		return nil, err
	}
	return &window.Frame{Unit: syntax.Unit, Start: bounds[0], End: bounds[1]}, nil
}

// buildWindows sorts once for all the calls that share a window. Those with the longest
// order go first, as in ClickHouse, which shows in results that have no ORDER BY.
func (b *block) buildWindows(st *stage) error {
	var nodes []*plan.Window
	for _, call := range b.windows {
		columns, err := st.compute(slices.Concat(call.partition, call.args)...)
		if err != nil {
			return err
		}
		order, err := st.sortKeys(call.order)
		if err != nil {
			return err
		}
		partition, args := columns[:len(call.partition)], columns[len(call.partition):]
		i := slices.IndexFunc(nodes, func(node *plan.Window) bool {
			return slices.Equal(node.PartitionBy, partition) && slices.Equal(node.OrderBy, order)
		})
		if i < 0 {
			i, nodes = len(nodes), append(nodes, &plan.Window{PartitionBy: partition, OrderBy: order})
		}
		nodes[i].Calls = append(nodes[i].Calls, plan.WindowCall{Func: call.function, Args: args, Output: call.output})
	}
	slices.SortStableFunc(nodes, func(a, b *plan.Window) int { return len(b.Order()) - len(a.Order()) })
	var sorted []plan.SortKey
	for _, node := range nodes {
		if keys := node.Order(); len(keys) > len(sorted) || !slices.Equal(keys, sorted[:len(keys)]) {
			sorted = keys
			st.push(&plan.Sort{Unary: st.input(), Top: plan.Top{Keys: keys}})
		}
		node.Input = st.node
		st.push(node)
	}
	return nil
}
