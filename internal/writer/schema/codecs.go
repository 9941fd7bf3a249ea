package schema

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/parse"
)

// A codecRule is what ClickHouse demands of a codec.
type codecRule struct {
	general    bool // it compresses any bytes, after which another codec is of no use
	transforms bool // it only prepares for another
	// takes says which values it is for, and is nil for all.
	takes func(*types.Type) bool
	// sized is set if its argument is the width of a value.
	sized    bool
	mostArgs int
	usual    string // its argument if none is written
}

func isWord(t *types.Type) bool { return slices.Contains([]int{1, 2, 4, 8}, t.Width()) }

var codecRules = map[string]codecRule{
	"NONE":            {},
	"Default":         {general: true},
	"LZ4":             {general: true},
	"LZ4HC":           {general: true, mostArgs: 1, usual: "0"},
	"ZSTD":            {general: true, mostArgs: 2, usual: "1"},
	"ZXC":             {general: true, mostArgs: 1},
	"Delta":           {transforms: true, takes: isWord, sized: true, mostArgs: 1},
	"DoubleDelta":     {takes: func(t *types.Type) bool { return isWord(t) && !t.IsString() }, sized: true, mostArgs: 1},
	"Gorilla":         {takes: isWord, sized: true, mostArgs: 1},
	"GCD":             {transforms: true, takes: func(t *types.Type) bool { return t.Width() > 0 && !t.IsFloat() && !t.IsString() }},
	"T64":             {takes: func(t *types.Type) bool { return isWord(t) && !t.IsFloat() && !t.IsString() }, mostArgs: 1},
	"FPC":             {takes: (*types.Type).IsFloat, mostArgs: 2, usual: "12"},
	"ALP":             {takes: (*types.Type).IsFloat, mostArgs: 1},
	"Quantized":       {mostArgs: math.MaxInt},
	"AES_128_GCM_SIV": {},
	"AES_256_GCM_SIV": {},
}

// completeCodecs checks codecs against a type, which may be nil, and states their usual arguments.
func (c Checker) completeCodecs(written []parse.Engine, t *types.Type) (codecs []parse.Engine, err error) {
	for _, codec := range written {
		if codec.Args, err = completeCodec(codec, leavesOf(t)); err != nil {
			return nil, err
		}
		if (codec.Name == "ALP" || codec.Name == "ZXC") && !c.isOn("allow_experimental_codecs") {
			return nil, fmt.Errorf("the codec %s needs SET allow_experimental_codecs = 1", codec.Name)
		}
		codecs = append(codecs, codec)
	}
	if reason := whySuspicious(codecs, t); reason != "" && !c.isOn("allow_suspicious_codecs") {
		return nil, fmt.Errorf("in CODEC(%s), %s; that needs SET allow_suspicious_codecs = 1", parse.FormatEngines(codecs...), reason)
	}
	return codecs, nil
}

func completeCodec(codec parse.Engine, leaves []*types.Type) (args []parse.Expr, err error) {
	const highestLevel = 22 // of ZSTD
	rule, known := codecRules[codec.Name]
	if !known {
		return nil, errs.Unknown("codec", codec.Name, slices.Sorted(maps.Keys(codecRules)))
	}
	if len(codec.Args) > rule.mostArgs {
		return nil, fmt.Errorf("the codec %s has too many arguments", codec.Name)
	}
	if len(codec.Args) > 0 {
		n, err := strconv.Atoi(parse.Format(codec.Args[0]))
		if rule.sized && !slices.Contains([]int{1, 2, 4, 8}, n) || codec.Name == "ZSTD" && (err != nil || n > highestLevel) {
			return nil, fmt.Errorf("%s has an argument that the codec does not take", parse.FormatEngines(codec))
		}
		if rule.sized {
			return codec.Args, nil
		}
	}
	for _, leaf := range leaves {
		if rule.takes != nil && !rule.takes(leaf) {
			return nil, fmt.Errorf("the codec %s is not for the type %s", codec.Name, leaf)
		}
	}
	otherWidth := func(leaf *types.Type) bool { return leaf.Width() != leaves[0].Width() }
	if rule.sized && codec.Name != "DoubleDelta" && leaves != nil && !slices.ContainsFunc(leaves, otherWidth) {
		rule.usual = strconv.Itoa(leaves[0].Width())
	}
	switch {
	case len(codec.Args) > 0:
		return codec.Args, nil
	case rule.usual != "":
		return []parse.Expr{number(rule.usual)}, nil
	}
	return nil, nil
}

func number(text string) parse.Expr { return &parse.Literal{Kind: parse.Number, Text: text} }

// leavesOf returns the types of the values that a column's codecs see.
func leavesOf(t *types.Type) (leaves []*types.Type) {
	if t == nil {
		return nil
	}
	if len(t.Elems) == 0 || t.Kind == types.KindAggregateFunction || t.Kind == types.KindJSON {
		return []*types.Type{t}
	}
	for _, elem := range t.Elems {
		leaves = append(leaves, leavesOf(elem)...)
	}
	return leaves
}

// whySuspicious returns "" for a sensible list of codecs.
func whySuspicious(codecs []parse.Engine, t *types.Type) string {
	compressed := false
	for i, codec := range codecs {
		switch rule := codecRules[codec.Name]; {
		case codec.Name == "NONE" && len(codecs) > 1:
			return "NONE is among others"
		case codec.Name == "Gorilla" && t != nil && !t.Contains((*types.Type).IsFloat):
			return "Gorilla is given no floats"
		case i > 0 && codecRules[codecs[i-1].Name].general && !strings.HasPrefix(codec.Name, "AES"):
			return codec.Name + " is given what is compressed already"
		case !rule.transforms:
			compressed = true
		}
	}
	if codecs != nil && !compressed {
		return "nothing compresses"
	}
	return ""
}
