package join

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/builtin"
	"github.com/mergetree/mergetree/internal/kernel/wide"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

type kind struct {
	parse.JoinKind
	parse.Strictness
}

var kinds = []kind{
	{parse.InnerJoin, parse.AllMatches}, {parse.LeftJoin, parse.AllMatches}, {parse.RightJoin, parse.AllMatches}, {parse.FullJoin, parse.AllMatches},
	{parse.InnerJoin, parse.AnyMatch}, {parse.LeftJoin, parse.AnyMatch}, {parse.RightJoin, parse.AnyMatch},
	{parse.LeftJoin, parse.SemiMatch}, {parse.RightJoin, parse.SemiMatch}, {parse.LeftJoin, parse.AntiMatch}, {parse.RightJoin, parse.AntiMatch},
	{parse.InnerJoin, parse.AsofMatch}, {parse.LeftJoin, parse.AsofMatch},
}

// A row has an id from 1, a key that is NULL if negative, and a value.
type row struct{ id, key, value int64 }

// A method is a way to spell keys and conditions, which leads a join to one way of finding matches.
type method struct {
	name      string
	keys      []string
	step      int64 // between neighbouring keys
	directory directory
	// build, unless nil, adds to the plan. Then matches is all that a pair must satisfy, in place of equal keys.
	build   func(c *trial)
	matches func(l, r row) bool
}

func sameKey(l, r row) bool { return l.key == r.key && l.key >= 0 }

var methods = []method{
	{name: "array", keys: []string{"Int32"}, step: 1, directory: &array{}},
	{name: "ranks", keys: []string{"Int64"}, step: 83, directory: &array{}},
	{name: "digits", keys: []string{"Int32", "Int64"}, step: 1 << 10},
	{name: "hash", keys: []string{"Int64"}, step: 1 << 40, directory: &hashTable{}},
	{name: "merge", keys: []string{"Int64"}, step: 1 << 40, build: func(c *trial) { c.node.LeftSorted = true }, matches: sameKey},
	{name: "strings", keys: []string{"String", "Int32", "String"}, step: 1, directory: &hashTable{}},
	{name: "null-safe number", keys: []string{"Int64", "Int32"}, step: 3, build: nullSafe, matches: func(l, r row) bool { return l.key == r.key }},
	{name: "null-safe string", keys: []string{"String"}, step: 1, build: nullSafe, matches: func(l, r row) bool { return l.key == r.key }},
	{name: "cross", build: func(*trial) {}, matches: func(row, row) bool { return true }},
	{name: "alternatives", keys: []string{"Int32"}, step: 1, build: alternatives, matches: func(l, r row) bool { return sameKey(l, r) || l.value == r.id }},
	{name: "band", keys: []string{"Int64"}, step: 1, build: interval, matches: func(l, r row) bool { return r.key >= 0 && r.key <= l.value && l.value < r.value }},
}

func nullSafe(c *trial) {
	for i := range c.node.Keys {
		c.node.Keys[i].NullSafe = true
	}
}

// The columns of either side. Those of the key follow.
const idColumn, valueColumn, keyColumn0 = 0, 1, 2

func alternatives(c *trial) {
	l, r := c.node.Left.Columns(), c.node.Right.Columns()
	c.node.Keys, c.node.Alternatives = nil, [][]plan.Sides{{{Left: l[keyColumn0], Right: r[keyColumn0]}}, {{Left: l[valueColumn], Right: r[idColumn]}}}
	c.require(c.call("or", c.call("equals", l[keyColumn0], r[keyColumn0]), c.call("equals", l[valueColumn], r[idColumn])))
}

func interval(c *trial) {
	l, r := c.node.Left.Columns(), c.node.Right.Columns()
	c.node.Keys = nil
	c.require(c.call("and", c.call("lessOrEquals", r[keyColumn0], l[valueColumn]), c.call("less", l[valueColumn], r[valueColumn])))
	if c.node.Strictness == parse.AllMatches || c.node.Strictness == parse.AntiMatch || c.node.Kind == parse.RightJoin {
		c.node.Band = &plan.Band{
			AtMost: &plan.Sides{Left: l[valueColumn], Right: r[keyColumn0]}, AtLeast: &plan.Sides{Left: l[valueColumn], Right: r[valueColumn]},
		}
	}
}

// A trial is one join and its inputs.
type trial struct {
	*testing.T
	method
	node        *plan.Join
	left, right []row
	residual    bool
}

func (c *trial) call(name string, args ...expr.Expr) expr.Expr {
	defaults := settings.Defaults()
	e, err := expr.NewCall(&function.Env{Settings: &defaults, Functions: builtin.Registry()}, name, args...)
	if err != nil {
		c.Fatal(err)
	}
	return e
}

func (c *trial) require(condition expr.Expr) {
	if c.node.Residual != nil {
		condition = c.call("and", c.node.Residual, condition)
	}
	c.node.Residual = condition
}

func (c *trial) side() *plan.Values {
	side := &plan.Values{Output: []*expr.Column{expr.NewColumn("id", types.Int64), expr.NewColumn("value", types.Int64)}}
	for _, name := range c.keys {
		t := map[string]*types.Type{"Int32": types.Int32, "Int64": types.Int64, "String": types.String}[name]
		side.Output = append(side.Output, expr.NewColumn("key", types.Nullable(t)))
	}
	return side
}

func (c *trial) plan(k kind) {
	left, right := c.side(), c.side()
	l, r := left.Output, right.Output
	c.node = &plan.Join{Left: left, Right: right, Kind: k.JoinKind, Strictness: k.Strictness, Output: []*expr.Column{l[idColumn], r[idColumn]}}
	for i := range c.keys {
		c.node.Keys = append(c.node.Keys, plan.JoinKey{Left: l[keyColumn0+i], Right: r[keyColumn0+i]})
	}
	if k.Strictness == parse.AsofMatch {
		c.node.Asof = &plan.Asof{JoinKey: plan.JoinKey{Left: l[valueColumn], Right: r[valueColumn]}, Comparison: "greater"}
	}
	if c.build != nil {
		c.build(c)
	}
	if c.residual {
		c.require(c.call("equals", c.call("bitAnd", c.call("plus", l[idColumn], r[valueColumn]), expr.Unsigned(7)), expr.Unsigned(0)))
	}
}

func (c *trial) batch(rows []row) vector.Batch {
	ids, values, nulls := make([]int64, len(rows)), make([]int64, len(rows)), make([]uint8, len(rows))
	narrow, wide, texts := make([]int32, len(rows)), make([]int64, len(rows)), vector.OfStrings()
	for i, r := range rows {
		ids[i], values[i], nulls[i] = r.id, r.value, flag(r.key < 0)
		key := r.key
		if key < 0 {
			key = r.id % 5 // what lies under a NULL must not matter
		}
		narrow[i], wide[i] = int32(key-50), key*c.step
		texts.AddString(strconv.FormatInt(key, 7))
	}
	batch := vector.Batch{Columns: []vector.Vector{vector.Of(ids...), vector.Of(values...)}, Rows: len(rows)}
	for _, name := range c.keys {
		v := map[string]vector.Vector{"Int32": vector.Of(narrow...), "Int64": vector.Of(wide...), "String": texts}[name]
		batch.Columns = append(batch.Columns, &vector.Nullable{Nulls: nulls, Values: v})
	}
	return batch
}

type pair [2]int64

// nestedLoops is the reference. The missing side of a pair has the id 0.
func (c *trial) nestedLoops() (result []pair) {
	matches, node, used := c.matches, c.node, make([]bool, len(c.right))
	if matches == nil {
		matches = sameKey
	}
	for _, l := range c.left {
		var found []int
		for i, r := range c.right {
			if matches(l, r) && (!c.residual || (l.id+r.value)%8 == 0) && (node.Asof == nil || l.value > r.value) {
				found = append(found, i)
			}
		}
		if node.Asof != nil {
			slices.SortStableFunc(found, func(a, b int) int { return int(c.right[b].value - c.right[a].value) })
		}
		if len(found) == 0 && node.KeepsLeft() {
			result = append(result, pair{l.id, 0})
		}
		if node.Strictness != parse.AllMatches && node.Kind != parse.RightJoin {
			found = found[:min(len(found), 1)]
		}
		once := node.Strictness != parse.AllMatches && node.Kind != parse.LeftJoin && node.Asof == nil
		for _, i := range found {
			if node.Strictness != parse.AntiMatch && (!once || !used[i]) {
				result = append(result, pair{l.id, c.right[i].id})
			}
			used[i] = true
		}
	}
	for i, r := range c.right {
		if !used[i] && node.KeepsRight() {
			result = append(result, pair{0, r.id})
		}
	}
	return result
}

// check compares the join with the reference. Where workers race for the first match, only the
// side that decides the number of rows counts.
func (c *trial) check(s setup, batchRows int) *Join {
	var mu sync.Mutex
	var got []pair
	j := s.run(c.T, c.node, sourceOf(c.batch(c.left), batchRows), sourceOf(c.batch(c.right), batchRows), func(w *workers.Worker, batch vector.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		rights := vector.Values[int64](w.Arena, batch.Columns[1])
		for i, left := range vector.Values[int64](w.Arena, batch.Columns[0]) {
			got = append(got, pair{left, rights[i]})
		}
		return nil
	})
	want := c.nestedLoops()
	for _, list := range [][]pair{got, want} {
		for i, p := range list {
			switch {
			case s.threads == 1 || c.node.Strictness == parse.AllMatches:
			case c.node.Kind == parse.RightJoin:
				list[i][0] = min(p[0], 1)
			default:
				list[i][1] = min(p[1], 1)
			}
		}
		slices.SortFunc(list, func(a, b pair) int { return slices.Compare(a[:], b[:]) })
	}
	if !slices.Equal(got, want) {
		c.Fatalf("got %d rows, want %d:\n%v\n%v", len(got), len(want), got[:min(len(got), 20)], want[:min(len(want), 20)])
	}
	return j
}

// randomRows draws keys below a bound, or with none gives each once.
func randomRows(random *rand.Rand, count, keys int, skewed bool) []row {
	rows := make([]row, count)
	for i, own := range random.Perm(count) {
		rows[i] = row{int64(i + 1), int64(own), random.Int64N(100)}
		if keys > 0 {
			rows[i].key = random.Int64N(int64(keys)+1) - 1
		}
		if skewed && random.IntN(4) > 0 {
			rows[i].key = 3
		}
	}
	return rows
}

func eachTrial(t *testing.T, test func(c *trial, k kind, random *rand.Rand)) {
	for i, m := range methods {
		for n, k := range kinds {
			if k.Strictness == parse.AsofMatch && (m.name == "alternatives" || m.name == "band") {
				continue
			}
			t.Run(fmt.Sprint(m.name, k), func(t *testing.T) { test(&trial{T: t, method: m}, k, rand.New(rand.NewPCG(uint64(i), uint64(n)))) })
		}
	}
}

func (c *trial) sortForMerge() {
	if c.node.LeftSorted {
		c.right = slices.DeleteFunc(c.right, func(r row) bool { return r.key < 0 })
		slices.SortStableFunc(c.right, func(a, b row) int { return int(a.key - b.key) })
		slices.SortStableFunc(c.left[:len(c.left)/2], func(a, b row) int { return int(a.key - b.key) })
	}
}

func TestInMemory(t *testing.T) {
	eachTrial(t, func(c *trial, k kind, random *rand.Rand) {
		for round, rights := range []int{0, 1, 40, 40, 300, 300, 1000, 1000} {
			keys := rights * (round / 2 % 2) / 3
			c.residual = round%2 == 1
			c.left, c.right = randomRows(random, 60, rights+5, false), randomRows(random, rights, keys, round == 7)
			c.plan(k)
			c.sortForMerge()
			table := c.check(setup{threads: 1}, 1+random.IntN(200)).table
			if rights < 300 {
				continue
			}
			got := table.indexes[0].directory
			if _, merges := got.(*merger); merges != c.node.LeftSorted || c.directory != nil && fmt.Sprintf("%T", got) != fmt.Sprintf("%T", c.directory) {
				c.Errorf("the directory is a %T", got)
			}
			if (table.band != nil) != (c.node.Band != nil) {
				c.Error("the band is not used")
			}
		}
	})
}

func TestPartitionedBuild(t *testing.T) {
	eachTrial(t, func(c *trial, k kind, random *rand.Rand) {
		if k.Strictness == parse.AnyMatch && k.JoinKind == parse.InnerJoin || k.Strictness != parse.AllMatches && random.IntN(3) > 0 {
			return
		}
		const rights = 2*taskRows + 100
		c.residual = random.IntN(2) == 0
		c.left, c.right = randomRows(random, 12, rights, false), randomRows(random, rights, rights/2*random.IntN(2), false)
		if c.name == "cross" || c.name == "band" {
			c.left = c.left[:2]
		}
		c.plan(k)
		c.sortForMerge()
		c.check(setup{threads: 3, budget: memory.NewBudget(nil, "", 0)}, vector.BatchRows)
	})
}

func TestSpilled(t *testing.T) {
	eachTrial(t, func(c *trial, k kind, random *rand.Rand) {
		for round := range 3 {
			c.residual = random.IntN(2) == 0
			c.left, c.right = randomRows(random, 30, 50, false), randomRows(random, 700, 60*min(round, 1), round == 2)
			c.plan(k)
			s := setup{threads: 1, options: Options{SpillBytes: 1, TempDir: spill.Dir{Path: c.TempDir()}}}
			if round == 1 && k != (kind{parse.InnerJoin, parse.AnyMatch}) {
				s.threads = 2
			}
			if j := c.check(s, 50); !j.disk.file.Used() {
				c.Error("nothing was spilled")
			}
		}
	})
}

func TestSharesAreSplitAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, k := range []kind{{parse.FullJoin, parse.AllMatches}, {parse.LeftJoin, parse.AnyMatch}, {parse.LeftJoin, parse.AsofMatch}} {
		c := &trial{T: t, method: methods[0], left: randomRows(random, 40, 300_000, false), right: randomRows(random, 80_000, 300_000, false)}
		c.plan(k)
		j := c.check(setup{threads: 1, options: Options{SpillBytes: 1, TempDir: spill.Dir{Path: t.TempDir()}}}, 1000)
		if blocks := len(j.disk.blocks(j.right.shares[0])); blocks <= mostBlocks {
			t.Errorf("a share has only %d blocks", blocks)
		}
	}
}

func TestKeysWhoseHashesCollide(t *testing.T) {
	// Wide numbers are hashed a word at a time, so a second word can undo a change of the first.
	keys := vector.Of(wide.Uint128{1, mix(1)}, wide.Uint128{2, mix(2)}, wide.Uint128{1, mix(1)})
	hashes := make([]uint64, 3)
	if hashNumbers(hashes, keys); hashes[0] != hashes[1] {
		t.Fatal("the keys do not collide")
	}
	for rights, want := range map[int]int{1: 2, 3: 5} {
		left, right := expr.NewColumn("l", types.UInt128), expr.NewColumn("r", types.UInt128)
		node := &plan.Join{
			Left: &plan.Values{Output: []*expr.Column{left}}, Right: &plan.Values{Output: []*expr.Column{right}},
			Kind: parse.InnerJoin, Strictness: parse.AllMatches, Keys: []plan.JoinKey{{Left: left, Right: right}},
		}
		rows, got := vector.Batch{Columns: []vector.Vector{keys}, Rows: 3}, 0
		setup{threads: 1}.run(t, node, sourceOf(rows, 3), sourceOf(rows.Slice(nil, 0, rights), 3), func(_ *workers.Worker, batch vector.Batch) error {
			got += batch.Rows
			return nil
		})
		if got != want {
			t.Errorf("%d build rows gave %d pairs, want %d", rights, got, want)
		}
	}
}
