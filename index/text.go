package index

import (
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// mostLookups bounds the alternatives of one requirement, each of which reads the dictionary.
const mostLookups = 1024

// A textGranule is a granule, and for each requirement the granules with a row that meets it.
type textGranule struct {
	number uint32
	meet   []*roaring.Bitmap
}

// text serves the inverted index, which lists the rows of each term: see dictionary.
func (s *skipIndex) text(ctx context.Context) (boundIndex, bool) {
	termsOf := textTerms(s.Type.Args)
	if termsOf == nil || len(s.keys) != 1 || s.types[0].Contains(func(t *types.Type) bool { return t.Kind == types.KindFixedString }) {
		return boundIndex{}, false
	}
	compile := func(conditions []expr.Expr, wanted condition.Outcomes) pruner {
		var requirements [][][]string
		test := condition.Absence(s.keys, conditions, func(requirement condition.Requirement) func(textGranule) bool {
			lists, at := termsOf(requirement), len(requirements)
			if lists == nil || len(lists) > mostLookups {
				return nil
			}
			requirements = append(requirements, lists)
			return func(g textGranule) bool { return g.meet[at].Contains(g.number) }
		})
		if !test.Helps(wanted) {
			return nil
		}
		return func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) {
			if trusted, err := c.TrustsIndex(ctx, s.Index); !trusted {
				return among, err
			}
			meet, err := s.granulesMeeting(ctx, c, requirements)
			if errors.Is(err, errUnusable) {
				return among, nil
			} else if err != nil {
				return nil, err
			}
			kept := roaring.New()
			for number := range roaring.Values(among) {
				if test.Judge(textGranule{number, meet}).May(wanted) {
					kept.Add(number)
				}
			}
			return kept, nil
		}
	}
	return boundIndex{name: s.Name, compile: compile}, true
}

func (s *skipIndex) granulesMeeting(ctx context.Context, c *candidate, requirements [][][]string) ([]*roaring.Bitmap, error) {
	d := newDictionary(c.Part, s.Name)
	defer d.close()
	meet := make([]*roaring.Bitmap, len(requirements))
	for i, lists := range requirements {
		meet[i] = roaring.New()
		for _, terms := range lists {
			rows, err := d.rowsOf(ctx, terms[0])
			for _, term := range terms[1:] {
				if err != nil || rows.IsEmpty() {
					break
				}
				var more *roaring.Bitmap
				if more, err = d.rowsOf(ctx, term); err == nil {
					rows.And(more)
				}
			}
			if err != nil {
				return nil, err
			}
			addGranules(meet[i], rows, c.granules)
		}
	}
	return meet, nil
}

func addGranules(to, rows *roaring.Bitmap, granules *part.Granules) {
	for next := rows.Iterator(); next.HasNext(); {
		granule := granules.Of(int(next.PeekNext()))
		if granule >= granules.Len() {
			return
		}
		to.AddInt(granule)
		next.AdvanceIfNeeded(uint32(granules.Starts[granule+1]))
	}
}

// textTerms returns how the index's tokenizer makes terms of a requirement, or nil if we do not know.
// A preprocessor, or any other unknown argument, may have changed the terms.
func textTerms(args []parse.Expr) (termsOf func(condition.Requirement) [][]string) {
	for _, arg := range args {
		setting, ok := arg.(*parse.Call)
		if !ok || setting.Name != "equals" || len(setting.Args) != 2 {
			return nil
		}
		switch name, _ := nameOf(setting.Args[0]); name {
		case "tokenizer":
			termsOf = tokenizerNamed(nameOf(setting.Args[1]))
		case "dictionary_block_size", "dictionary_block_frontcoding_compression", "posting_list_block_size", "posting_list_codec":
		default:
			return nil
		}
	}
	return termsOf
}

// nameOf reads a name, which may be quoted or have arguments.
func nameOf(e parse.Expr) (name string, args []parse.Expr) {
	switch e := e.(type) {
	case *parse.Ident:
		return e.Parts[0], nil
	case *parse.Literal:
		return e.Text, nil
	case *parse.Call:
		return e.Name, e.Args
	}
	return "", nil
}

func tokenizerNamed(name string, args []parse.Expr) func(condition.Requirement) [][]string {
	const defaultLength = 3
	switch sizes, ok := numbers(args); {
	case !ok:
	case name == "splitByNonAlpha":
		return tokenizer(condition.Fragment.Tokens).termsOf
	case name == "ngrams" && len(sizes) == 0:
		return ngramsOf(defaultLength).termsOf
	case name == "ngrams" && sizes[0] > 0:
		return ngramsOf(sizes[0]).termsOf
	case name == "array":
		return wholeValues
	}
	return nil
}

// wholeValues serves the tokenizer that takes each string, unless it is empty, as one term.
func wholeValues(requirement condition.Requirement) [][]string {
	if requirement.Values == nil {
		return nil
	}
	return tokenizer(func(f condition.Fragment) []string {
		if f.Text == "" {
			return nil
		}
		return []string{f.Text}
	}).termsOf(requirement)
}
