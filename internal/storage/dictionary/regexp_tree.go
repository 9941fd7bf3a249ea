package dictionary

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// RegexpTreeColumns are the names of the columns of a RegexpTree's source.
var RegexpTreeColumns = []string{"id", "parent_id", "regexp", "keys", "values"}

// maxTreeDepth bounds the recursion of a look-up.
const maxTreeDepth = 1000

// A regexpTree is a pattern, with the attributes that it sets and the patterns that refine it.
type regexpTree struct {
	pattern  *regexp.Regexp // nil at the root
	values   map[string]string
	children []*regexpTree // by id
}

func newRegexpTree(d *Definition, columns []vector.Builder) (*regexpTree, error) {
	ids, parents := vector.Values[uint64](nil, columns[0]), vector.Values[uint64](nil, columns[1])
	keys, values := columns[3].(*vector.Array), columns[4].(*vector.Array)
	nodes, rows := map[uint64]*regexpTree{0: {}}, map[uint64]int{}
	for row, id := range ids {
		if nodes[id] != nil || keys.Offsets[row+1] != values.Offsets[row+1] {
			return nil, fmt.Errorf("the id %d is 0 or repeated, or its keys and values differ in number", id)
		}
		pattern, err := regexp.Compile("(?" + d.RegexpFlags + ":" + string(vector.StringAt(columns[2], row)) + ")")
		if err != nil {
			return nil, err
		}
		nodes[id], rows[id] = &regexpTree{pattern: pattern, values: map[string]string{}}, row
		for i := keys.Offsets[row]; i < keys.Offsets[row+1]; i++ {
			nodes[id].values[string(vector.StringAt(keys.Elems, i))] = string(vector.StringAt(values.Elems, i))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		parent := nodes[parents[rows[id]]]
		if parent == nil {
			return nil, fmt.Errorf("the parent of the id %d is missing", id)
		}
		parent.children = append(parent.children, nodes[id])
	}
	if nodes[0].isDeeperThan(maxTreeDepth) {
		return nil, errs.Limit("its patterns nest deeper than %d", maxTreeDepth)
	}
	return nodes[0], nil
}

func (t *regexpTree) isDeeperThan(depth int) bool {
	return depth < 0 || slices.ContainsFunc(t.children, func(child *regexpTree) bool { return child.isDeeperThan(depth - 1) })
}

// Matches returns up to most values that the patterns which match a text give an attribute.
// Those of a pattern's children come before its own.
func (d *Data) Matches(text []byte, attribute string, most int) []string {
	return d.tree.collect(nil, text, attribute, most)
}

func (t *regexpTree) collect(found []string, text []byte, attribute string, most int) []string {
	for _, child := range t.children {
		value, sets := child.values[attribute]
		if len(found) >= most || !sets && len(child.children) == 0 || !child.pattern.Match(text) {
			continue
		}
		if found = child.collect(found, text, attribute, most); !sets || len(found) >= most {
			continue
		}
		// A value that is nothing but empty groups is left to later patterns.
		if expanded := child.expand(value, text); expanded != "" || value == "" {
			found = append(found, expanded)
		}
	}
	return found
}

var backReference = regexp.MustCompile(`[$\\][0-9]`)

func (t *regexpTree) expand(value string, text []byte) string {
	if !strings.ContainsAny(value, `$\`) {
		return value
	}
	groups := t.pattern.FindSubmatch(text)
	return backReference.ReplaceAllStringFunc(value, func(reference string) string {
		if group := int(reference[1] - '0'); group < len(groups) {
			return string(groups[group])
		}
		return ""
	})
}
