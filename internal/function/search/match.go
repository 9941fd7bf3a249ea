package search

import (
	"errors"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func matchDefs() []function.Def {
	defs := []function.Def{
		like("like", "Whether a string matches a pattern with the wildcards % and _.", false, false),
		like("notLike", "The opposite of like.", false, true),
		like("ilike", "As like, ignoring case.", true, false),
		like("notILike", "The opposite of ilike.", true, true),
		{Names: "match REGEXP_MATCHES", Doc: "Whether a string contains a match of a regular expression.", Arity: function.Arity{2, 2}, Flags: function.AnyCase,
			Bind: bindMatch},
	}
	for _, v := range variants() {
		defs = append(defs, affix("startsWith", "Whether a string starts with another", v, true),
			affix("endsWith", "Whether a string ends with another", v, false))
	}
	return defs
}

func bindMatch(b *function.Binding) (*function.Impl, error) {
	compile := pattern.CompilerFor(b.Args[1].Const != nil)
	return bindPattern(b, func(expr string) (pattern.Pattern, error) { return compile(expr) }, false)
}

func like(name, doc string, anyCase, negated bool) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{2, 3}, Bind: func(b *function.Binding) (*function.Impl, error) {
		escape := `\`
		if len(b.Args) == 3 {
			if escape = b.ConstString(2); len(escape) != 1 || escape[0] >= utf8.RuneSelf {
				return nil, errors.New("the escape must be one ASCII character")
			}
		}
		return bindPattern(b, func(text string) (pattern.Pattern, error) { return pattern.Like(text, escape[0], anyCase) }, negated)
	}}
}

func bindPattern(b *function.Binding, compile func(string) (pattern.Pattern, error), negated bool) (*function.Impl, error) {
	if textual.NameEnum(b, 0); !textual.RequireStrings(b, 0, 1) {
		return nil, function.ErrTypes
	}
	prepared, err := textual.Prepare(b, 1, compile)
	return &function.Impl{Type: types.UInt8, Total: b.Args[1].Const != nil, Kernel: func(in *function.Input) (vector.Vector, error) {
		mask, err := markMatches(in, prepared)
		if negated {
			simd.Not(mask, mask)
		}
		return vector.Of(mask...), err
	}}, err
}

func markMatches(in *function.Input, compiled textual.Compiled[pattern.Pattern]) ([]uint8, error) {
	mask, column, patterns := function.Results[uint8](in), in.Strings(0), textual.Arg(in, 1)
	for row := range mask {
		p, err := compiled.Of(patterns.At(row))
		if err != nil {
			return nil, err
		}
		if patterns.Constant() {
			p.Mark(in.Arena, mask, column)
			break
		}
		mask[row] = textual.Flag(p.Match(column.At(row)))
	}
	return mask, nil
}

func affix(name, doc string, v variant, atStart bool) function.Def {
	return function.Def{Names: name + v.suffix, Doc: doc + v.remark, Arity: function.Arity{2, 2}, Flags: function.Total,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			if v.suffix == "" && b.Type(0).Kind == types.KindArray && b.Type(1).Kind == types.KindArray {
				return bindArrayAffix(b, atStart)
			}
			textual.RequireStrings(b, 0, 1)
			return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
				return vector.Of(markAffixes(in, v, atStart)...), nil
			}}, nil
		}}
}

func markAffixes(in *function.Input, v variant, atStart bool) []uint8 {
	mask, column := function.Results[uint8](in), v.letters.Lower(in.Arena, in.Strings(0))
	affixes := textual.Arg(in, 1).Lower(in.Arena, v.letters)
	plain := pattern.Plain{Text: affixes.At(0), AtStart: atStart, AtEnd: !atStart}
	if affixes.Constant() && !v.characters {
		plain.Mark(in.Arena, mask, column)
		return mask
	}
	for row := range mask {
		s := column.At(row)
		plain.Text = affixes.At(row)
		cut := len(plain.Text)
		if !atStart {
			cut = len(s) - cut
		}
		mask[row] = textual.Flag(plain.Match(s) && (!v.characters || cut == 0 || cut == len(s) || utf8.RuneStart(s[cut])))
	}
	return mask
}

func bindArrayAffix(b *function.Binding, atStart bool) (*function.Impl, error) {
	common, err := types.Common(b.Types()...)
	if err != nil {
		return nil, err
	}
	b.Cast(0, common)
	b.Cast(1, common)
	return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
		mask, whole, part := function.Results[uint8](in), in.Array(0), in.Array(1)
		for row := range mask {
			at, size := whole.Offsets[row], part.Offsets[row+1]-part.Offsets[row]
			equal := size <= whole.Offsets[row+1]-at
			if !atStart {
				at = whole.Offsets[row+1] - size
			}
			for i := 0; equal && i < size; i++ {
				equal = vector.Compare(whole.Elems, at+i, part.Elems, part.Offsets[row]+i, vector.NullsHigh) == 0
			}
			mask[row] = textual.Flag(equal)
		}
		return vector.Of(mask...), nil
	}}, nil
}
