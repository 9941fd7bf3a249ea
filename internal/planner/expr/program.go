package expr

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// A Program evaluates expressions over batches, each common part once.
// It keeps no state, so all workers share one.
type Program struct {
	inputs  int
	steps   []step // step i fills slot inputs+i
	outputs []int  // slots
}

// A step computes one value from those before it.
type step func(a *vector.Arena, rows int, slots []vector.Vector) (vector.Vector, error)

type compiler struct {
	program Program
	slots   Map[int]
}

// Compile prepares expressions for batches that hold the given columns.
func Compile(inputs []*Column, outputs ...Expr) *Program {
	c := compiler{program: Program{inputs: len(inputs), outputs: make([]int, len(outputs))}}
	for i, column := range inputs {
		c.slots.Put(column, i)
	}
	for i, e := range outputs {
		c.program.outputs[i] = c.slot(e)
	}
	return &c.program
}

// Run returns the value of each expression. Columns that none of them uses may be nil.
func (p *Program) Run(a *vector.Arena, batch vector.Batch) ([]vector.Vector, error) {
	total := p.inputs + len(p.steps)
	slots := make([]vector.Vector, total+len(p.outputs))
	copy(slots[:p.inputs], batch.Columns)
	for i, step := range p.steps {
		value, err := step(a, batch.Rows, slots)
		if err != nil {
			return nil, err
		}
		slots[p.inputs+i] = value
	}
	results := slots[total:]
	for i, slot := range p.outputs {
		results[i] = slots[slot]
	}
	return results, nil
}

// Mask runs a program of one condition and says which rows satisfy it.
func (p *Program) Mask(a *vector.Arena, batch vector.Batch) ([]uint8, error) {
	values, err := p.Run(a, batch)
	if err != nil {
		return nil, err
	}
	return vector.Mask(a, values[0]), nil
}

func (c *compiler) add(s step) int {
	c.program.steps = append(c.program.steps, s)
	return c.program.inputs + len(c.program.steps) - 1
}

func (c *compiler) slot(e Expr) int {
	if slot, done := c.slots.Get(e); done {
		return slot
	}
	var slot int
	switch e := e.(type) {
	case *Const:
		slot = c.add(func(_ *vector.Arena, rows int, _ []vector.Vector) (vector.Vector, error) {
			return &vector.Const{Value: e.Value, Rows: rows}, nil
		})
	case *Call:
		slot = c.add(c.call(e))
	default:
		panic(fmt.Sprintf("expr: %s is not among the inputs", e))
	}
	c.slots.Put(e, slot)
	return slot
}

func (c *compiler) call(call *Call) step {
	var lambda *closure
	args := make([]int, len(call.Args))
	for i, arg := range call.Args {
		if body, ok := arg.(*Lambda); ok {
			lambda, args[i] = c.enclose(body.Params, body.Body), -1
		} else {
			args[i] = c.argument(call, args[:i])
		}
	}
	return func(a *vector.Arena, rows int, slots []vector.Vector) (vector.Vector, error) {
		in := &function.Input{Arena: a, Rows: rows, Args: make([]vector.Vector, len(args))}
		for i, slot := range args {
			if slot >= 0 {
				in.Args[i] = slots[slot]
			}
		}
		if lambda != nil {
			in.Lambda = func(params []vector.Vector, owners []uint32) (vector.Vector, error) {
				return lambda.run(a, slots, params, owners)
			}
		}
		return call.Func.Apply(in)
	}
}

// A closure is an expression that is evaluated for chosen rows of the program around it.
type closure struct {
	program  *Program
	captured []int // the outer slots that follow the parameters among its inputs
}

func (c *compiler) enclose(params []*Column, body Expr) *closure {
	free := Columns(NewLambda(params, body))
	enclosed := &closure{program: Compile(append(slices.Clip(params), free...), body)}
	for _, column := range free {
		enclosed.captured = append(enclosed.captured, c.slot(column))
	}
	return enclosed
}

func (c *closure) run(a *vector.Arena, outer, params []vector.Vector, rows []uint32) (vector.Vector, error) {
	columns := slices.Clip(params)
	for _, slot := range c.captured {
		columns = append(columns, takeLazily(a, outer[slot], rows))
	}
	values, err := c.program.Run(a, vector.Batch{Columns: columns, Rows: len(rows)})
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// takeLazily does not copy an array once for each of its own elements, as a lambda
// that looks into the array it maps would need.
func takeLazily(a *vector.Arena, v vector.Vector, rows []uint32) vector.Vector {
	if _, isArray := v.(*vector.Array); isArray && len(rows) > v.Len() {
		return &vector.Dict{Values: v, Codes: rows}
	}
	return v.Take(a, rows)
}
