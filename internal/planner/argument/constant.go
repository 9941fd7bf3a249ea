package argument

import (
	"reflect"

	"github.com/mergetree/mergetree/parse"
)

// Constant returns what a Go value acts as on its way to the named type.
func Constant(value reflect.Value, target string) (parse.Expr, error) {
	c := converter{target: target, precise: true}
	return c.tree(value)
}
