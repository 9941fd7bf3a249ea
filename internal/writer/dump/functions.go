package dump

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// addFunctions adds all, or those that the definitions use. They may be made in any order.
func (r *reader) addFunctions(all bool) error {
	names, err := r.catalog.Functions(r.ctx)
	if err != nil {
		return err
	}
	var add func(name string)
	addUsedBy := func(sql string) {
		for _, token := range tokensOf(sql) {
			add(token.Text)
		}
	}
	add = func(name string) {
		at := slices.Index(names, name)
		if at < 0 {
			return
		}
		names = slices.Delete(names, at, at+1)
		body, err := r.catalog.Function(r.ctx, name)
		if body == nil {
			r.Unreadable = append(r.Unreadable, Fault{"function " + name, cmp.Or(err, vfs.ErrChanged)})
			return
		}
		text := secret.Hide(parse.Format(body))
		addUsedBy(text)
		r.Functions = append(r.Functions, Function{name, "CREATE FUNCTION " + lex.QuoteName(name) + " AS " + text})
	}
	for _, o := range r.Objects {
		addUsedBy(o.text())
	}
	for all && len(names) > 0 {
		add(names[0])
	}
	return nil
}
