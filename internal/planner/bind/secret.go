package bind

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// hiddenMark begins what stands for a secret in the name of a column.
const hiddenMark = "[HIDDEN"

// hideSecrets keeps the constants among an encrypting function's arguments out of column names.
// They are numbered, so that calls with different keys have different names.
func (s *scope) hideSecrets(def *function.Def, call *parse.Call, args []expr.Expr) {
	first := 1 // after the mode
	if def.Name() == "HMAC" {
		first = 2
	}
	for i := first; i < min(len(call.Args), len(args)); i++ {
		if _, constant := args[i].(*expr.Const); constant {
			id, seen := s.binder.secrets.Get(args[i])
			if !seen {
				s.binder.lastSecret++
				id = s.binder.lastSecret
				s.binder.secrets.Put(args[i], id)
			}
			s.block.rename(call.Args[i], fmt.Sprintf("%s id: %d]", hiddenMark, id))
		} else if hasConstant(args[i]) {
			s.block.rename(call.Args[i], hiddenMark+"]")
		}
	}
}

func hasConstant(e expr.Expr) (found bool) {
	expr.Walk(e, func(e expr.Expr) bool {
		_, constant := e.(*expr.Const)
		found = found || constant
		return !found
	})
	return found
}
