package optimize

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// followTextIndexes gives a search for tokens the tokenizer and the preprocessor of the text index on
// what it searches. Unlike the other passes it changes answers, as ClickHouse's does: for a search that
// is a condition of a scan, under nothing but AND, OR and NOT, and then wherever the query repeats it.
func (o *optimizer) followTextIndexes(root *plan.Node) error {
	return rewrite(root, func(_ *plan.Node, scan *plan.Scan) error {
		if !slices.ContainsFunc(scan.Table.Indexes, changesSearches) {
			return nil
		}
		for _, search := range tokenSearches(conditionsOn(root, scan)) {
			indexed, err := asIndexed(o.env, scan.Table, search)
			if err != nil {
				return err
			}
			if indexed != nil && !replaceSearch(root, search, indexed) {
				return errs.Unsupported("%s on a column with a text index, in this place; move it to a subquery on the table alone", search.Func.Name)
			}
		}
		return nil
	})
}

// conditionsOn returns a scan's conditions, and the volatile ones, which only the filter above it has.
func conditionsOn(root *plan.Node, scan *plan.Scan) []expr.Expr {
	conditions := slices.Clone(scan.Conditions)
	_ = rewrite(root, func(_ *plan.Node, filter *plan.Filter) error {
		if filter.Input == scan {
			conditions = append(conditions, filter.Condition)
		}
		return nil
	})
	return conditions
}

// tokenSearches returns the distinct searches that name no tokenizer among some conditions.
func tokenSearches(conditions []expr.Expr) (searches []*expr.Call) {
	for _, condition := range conditions {
		expr.Walk(condition, func(e expr.Expr) bool {
			call, ok := e.(*expr.Call)
			if !ok {
				return false
			}
			switch call.Func.Name {
			case "hasToken", "hasAllTokens", "hasAnyTokens", "hasPhrase":
				if len(call.Args) == 2 && !slices.ContainsFunc(searches, func(seen *expr.Call) bool { return expr.Equal(seen, call) }) {
					searches = append(searches, call)
				}
			case "and", "or", "not":
				return true
			}
			return false
		})
	}
	return searches
}

// replaceSearch reports whether it found the search in something that filters rows.
func replaceSearch(root *plan.Node, search, with expr.Expr) (filters bool) {
	replace := func(place *expr.Expr) (found bool) {
		*place = expr.Replace(*place, func(e expr.Expr) expr.Expr {
			if !expr.Equal(e, search) {
				return nil
			}
			found = true
			return with
		})
		return found
	}
	_ = rewrite(root, func(_ *plan.Node, node plan.Node) error {
		switch node := node.(type) {
		case *plan.Scan:
			for i := range node.Conditions {
				replace(&node.Conditions[i])
			}
			for i := range node.Steps {
				filters = replace(&node.Steps[i].Condition) || filters
			}
		case *plan.Filter:
			filters = replace(&node.Condition) || filters
		case *plan.Project:
			for i := range node.Exprs {
				replace(&node.Exprs[i])
			}
		}
		return nil
	})
	return filters
}

const defaultTokenizer = "splitByNonAlpha"

// textOptions are the arguments of a text index that decide its tokens.
type textOptions struct {
	tokenizer                   string
	preprocessor, postprocessor parse.Expr
}

func textOptionsOf(index *catalog.Index) textOptions {
	options := textOptions{tokenizer: defaultTokenizer}
	for _, arg := range index.Type.Args {
		setting, ok := arg.(*parse.Call)
		if !ok || len(setting.Args) != 2 {
			continue
		}
		switch value := setting.Args[1]; parse.Format(setting.Args[0]) {
		case "tokenizer":
			options.tokenizer = strings.Trim(parse.Format(value), "'`")
		case "preprocessor":
			options.preprocessor = value
		case "postprocessor":
			options.postprocessor = value
		}
	}
	return options
}

func changesSearches(index *catalog.Index) bool {
	return strings.EqualFold(index.Type.Name, "text") && len(index.Key.Exprs) == 1 && textOptionsOf(index) != textOptions{tokenizer: defaultTokenizer}
}

// asIndexed returns a search as its text index has it, or nil if no index changes it.
func asIndexed(env *function.Env, table *plan.Table, search *expr.Call) (expr.Expr, error) {
	text := search.Args[0]
	if inner := expr.CallOf(text, "materialize"); inner != nil {
		text = inner[0]
	}
	for _, index := range table.Indexes {
		if !changesSearches(index) || !usesAny(table, text, index.Key.Columns) {
			continue
		}
		indexed, err := table.Bind(index.Key.Exprs[0], env.WriterZone())
		if err != nil {
			return nil, err
		}
		if expr.Equal(indexed, text) || isValueOf(text, indexed) {
			return textSearch{env, table, index, indexed}.follow(search)
		}
	}
	return nil, nil
}

func usesAny(table *plan.Table, e expr.Expr, names []string) bool {
	return slices.ContainsFunc(expr.Columns(e), func(column *expr.Column) bool {
		origin, _ := table.OriginOf(column)
		return slices.Contains(names, origin.Name)
	})
}

// isValueOf reports whether e is m[key], and values is mapValues(m).
func isValueOf(e, values expr.Expr) bool {
	element, of := expr.CallOf(e, "arrayElement"), expr.CallOf(values, "mapValues")
	return element != nil && of != nil && expr.Equal(element[0], of[0])
}

// A textSearch rewrites the searches that one text index serves.
type textSearch struct {
	env     *function.Env
	table   *plan.Table
	index   *catalog.Index
	indexed expr.Expr
}

func (s textSearch) follow(search *expr.Call) (e expr.Expr, err error) {
	options, name := textOptionsOf(s.index), search.Func.Name
	text, needle := search.Args[0], search.Args[1]
	switch {
	case name == "hasToken" && options.tokenizer != defaultTokenizer: // it has a tokenizer of its own
		return nil, nil
	case options.postprocessor != nil:
		return nil, errs.Unsupported("%s with the postprocessor of the text index %s", name, s.index.Name)
	case options.preprocessor != nil:
		if text, needle, err = s.preprocess(options.preprocessor, needle); err != nil {
			return nil, err
		}
	}
	args := []expr.Expr{text, needle}
	if options.tokenizer != defaultTokenizer {
		args = append(args, expr.Text(options.tokenizer))
		if needle.Type().Bare().IsString() && name != "hasPhrase" { // as a list, which pruning can read
			if args[1], err = expr.NewCall(s.env, "tokens", needle, args[2]); err != nil {
				return nil, err
			}
		}
	}
	if e, err = expr.NewCall(s.env, name, args...); err != nil {
		return nil, err
	}
	return expr.Cast(s.env, e, search.Type())
}

// preprocess applies a preprocessor to the text, or to each of its elements, and to a needle that is no list of tokens.
func (s textSearch) preprocess(preprocessor parse.Expr, needle expr.Expr) (text, _ expr.Expr, err error) {
	isArray := s.indexed.Type().Kind == types.KindArray
	if isArray {
		column, ok := s.index.Key.Exprs[0].(*parse.Ident)
		if !ok || len(column.Parts) > 1 {
			return nil, nil, errs.Unsupported("a search for tokens with the preprocessor of the text index %s", s.index.Name)
		}
		preprocessor = &parse.Call{Name: "arrayMap", Args: []parse.Expr{&parse.Lambda{Params: column.Parts, Body: preprocessor}, column}}
	}
	if text, err = s.table.Bind(preprocessor, s.env.WriterZone()); err != nil || !needle.Type().Bare().IsString() {
		return text, needle, err
	}
	input, result := s.indexed, text
	if isArray {
		each := expr.CallOf(text, "arrayMap")[0].(*expr.Lambda)
		input, result = each.Params[0], each.Body
	}
	needle, err = expr.Rewrite(s.env, result, func(e expr.Expr) expr.Expr {
		if expr.Equal(e, input) {
			return needle
		}
		return nil
	})
	return text, needle, err
}
