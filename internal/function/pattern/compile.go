package pattern

import (
	"encoding/binary"
	"math"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/kernel/simd"
)

const (
	// maxSteps leaves large expressions to package regexp.
	maxSteps  = 1000
	unbounded = math.MaxInt
)

type op uint8

const (
	opAccept     op = iota
	opLiteral       // text
	opSpan          // all the characters of a class that are there, and at least min of them, found by their bytes
	opPossessive    // min to max characters of a class, of which none is given back
	opGreedy        // the same, trying the most first
	opLazy          // the same, trying the fewest first
	opFork          // next, or else other
	opSave          // note the position in a slot
	opTrySave       // the same, in a group that a match may leave out
	opEnd           // the end of the text
	opAssert        // any other condition on the position
)

// A step is a node in the graph of an expression.
type step struct {
	op          op
	assert      syntax.EmptyOp
	next, other *step
	text        string
	word, mask  uint64 // of a text of up to 8 bytes, for one comparison
	class       *class
	min, max    int
	slot        int
	// first holds the bytes at which a match may go on from here, short of the end of the text.
	first *byteSet
	// stops holds the bytes that a lazy run cannot simply pass.
	stops *simd.ByteSet
}

// A program is an expression as steps.
type program struct {
	start    *step
	anchored bool           // it matches at the start of the text only
	prefix   *simd.Needle   // that every match starts with, if known
	opening  []simd.ByteSet // otherwise, what its first few bytes may be

	linear      []*step // all the steps in order, if the program is linear
	forks       bool    // some step is an opFork
	hasWideSpan bool    // some opSpan takes characters beyond ASCII
}

func literalProgram(text string) *program {
	c := &compiler{}
	return c.finish(c.literal(text, c.add(step{op: opAccept})))
}

// compile returns nil for an expression that steps cannot run.
func compile(tree *syntax.Regexp) *program {
	c := &compiler{}
	start := c.compile(tree, c.add(step{op: opAccept}), false)
	if c.failed {
		return nil
	}
	return c.finish(start)
}

// A compiler builds steps from the last to the first, so that each knows what follows it.
type compiler struct {
	steps  []*step
	failed bool
}

func (c *compiler) add(s step) *step {
	c.steps = append(c.steps, &s)
	c.failed = c.failed || len(c.steps) > maxSteps
	return &s
}

// compile returns the steps of re followed by next. optional says that a match may skip or repeat re.
func (c *compiler) compile(re *syntax.Regexp, next *step, optional bool) *step {
	if c.failed {
		return next
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
	case syntax.OpLiteral:
		return c.runes(re, next)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return c.add(step{op: opPossessive, class: classOf(re), min: 1, max: 1, next: next})
	case syntax.OpConcat:
		for _, sub := range slices.Backward(re.Sub) {
			next = c.compile(sub, next, optional)
		}
	case syntax.OpAlternate:
		choice := c.compile(re.Sub[len(re.Sub)-1], next, true)
		for _, sub := range slices.Backward(re.Sub[:len(re.Sub)-1]) {
			choice = c.add(step{op: opFork, next: c.compile(sub, next, true), other: choice})
		}
		return choice
	case syntax.OpCapture:
		save := opSave
		if optional {
			save = opTrySave
		}
		body := c.compile(re.Sub[0], c.add(step{op: save, slot: 2*re.Cap + 1, next: next}), optional)
		return c.add(step{op: save, slot: 2 * re.Cap, next: body})
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		return c.repeat(re, next)
	case syntax.OpEndText:
		return c.add(step{op: opEnd, next: next})
	default:
		condition := assertion(re.Op)
		c.failed = condition == 0
		return c.add(step{op: opAssert, assert: condition, next: next})
	}
	return next
}

func assertion(op syntax.Op) syntax.EmptyOp {
	switch op {
	case syntax.OpBeginText:
		return syntax.EmptyBeginText
	case syntax.OpBeginLine:
		return syntax.EmptyBeginLine
	case syntax.OpEndLine:
		return syntax.EmptyEndLine
	case syntax.OpWordBoundary:
		return syntax.EmptyWordBoundary
	case syntax.OpNoWordBoundary:
		return syntax.EmptyNoWordBoundary
	}
	return 0
}

func (c *compiler) runes(re *syntax.Regexp, next *step) *step {
	if re.Flags&syntax.FoldCase == 0 {
		return c.literal(string(re.Rune), next)
	}
	for _, r := range slices.Backward(re.Rune) {
		next = c.add(step{op: opPossessive, class: runeClass(r, true), min: 1, max: 1, next: next})
	}
	return next
}

func (c *compiler) literal(text string, next *step) *step {
	s := step{op: opLiteral, text: text, next: next}
	if len(text) <= 8 {
		var word [8]byte
		copy(word[:], text)
		s.word, s.mask = binary.LittleEndian.Uint64(word[:]), 1<<(8*len(text))-1
	}
	return c.add(s)
}

func repetitions(re *syntax.Regexp) (least, most int) {
	switch {
	case re.Op == syntax.OpStar:
		return 0, unbounded
	case re.Op == syntax.OpPlus:
		return 1, unbounded
	case re.Op == syntax.OpQuest:
		return 0, 1
	case re.Max < 0:
		return re.Min, unbounded
	}
	return re.Min, re.Max
}

func (c *compiler) repeat(re *syntax.Regexp, next *step) *step {
	least, most := repetitions(re)
	body, lazy := re.Sub[0], re.Flags&syntax.NonGreedy != 0
	if set := classOf(body); set != nil {
		run := step{op: opGreedy, class: set, min: least, max: most, next: next}
		if lazy {
			run.op = opLazy
		}
		return c.add(run)
	}
	if most > 1 && mayBeEmpty(body) { // it would loop without moving
		c.failed = true
		return next
	}
	start := next
	for left := most - least; left > 0 && !c.failed; left-- {
		fork := c.add(step{op: opFork, other: next})
		if most == unbounded {
			start, left = fork, 0
		}
		if fork.next = c.compile(body, start, true); lazy {
			fork.next, fork.other = fork.other, fork.next
		}
		start = fork
	}
	for range least {
		start = c.compile(body, start, true)
	}
	return start
}

func mayBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpAlternate, syntax.OpCapture:
		return slices.ContainsFunc(re.Sub, mayBeEmpty)
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
	case syntax.OpPlus, syntax.OpRepeat:
		least, _ := repetitions(re)
		return least == 0 || mayBeEmpty(re.Sub[0])
	}
	return true
}

func (c *compiler) finish(start *step) *program {
	for _, s := range c.steps {
		s.findFirst()
	}
	p := &program{start: start}
	for _, s := range c.steps {
		if s.op == opGreedy {
			s.avoidBacktracking()
		}
		if s.op == opLazy {
			s.stops = new(simd.NewByteSet(func(b byte) bool { return s.next.first[b] || b >= utf8.RuneSelf || !s.class.bytes[b] }))
		}
		p.forks = p.forks || s.op == opFork
		p.hasWideSpan = p.hasWideSpan || s.op == opSpan && s.class.wide
	}
	if start.op == opAssert && start.assert == syntax.EmptyBeginText {
		p.start, p.anchored = start.next, true
	} else if head := start.pastSaves(); head.op == opLiteral {
		p.prefix = new(simd.NewNeedle([]byte(head.text)))
	} else {
		p.opening = start.opening()
	}
	p.linear = p.start.linearSteps()
	return p
}

func (s *step) pastSaves() *step {
	for s.op == opSave || s.op == opTrySave {
		s = s.next
	}
	return s
}

// findFirst fills in first. It ends because every loop takes a character.
func (s *step) findFirst() *byteSet {
	if s.first != nil {
		return s.first
	}
	s.first = new(byteSet)
	switch {
	case s.op == opAccept:
		for b := range s.first {
			s.first[b] = true
		}
	case s.op == opEnd:
	case s.op == opLiteral:
		s.first[s.text[0]] = true
	case s.op == opFork:
		s.first.add(s.next.findFirst())
		s.first.add(s.other.findFirst())
	case s.class != nil:
		if s.first.add(&s.class.bytes); s.min == 0 {
			s.first.add(s.next.findFirst())
		}
	default:
		s.first = s.next.findFirst()
	}
	return s.first
}

// avoidBacktracking gives a greedy run a cheaper op if giving characters back can never help.
func (s *step) avoidBacktracking() {
	switch {
	case s.min < s.max && s.next.pastSaves().op != opAccept && s.class.bytes.meets(s.next.findFirst()):
	case s.max == unbounded && (s.class.ascii || s.class.wide && s.min <= 1):
		s.op = opSpan
	default:
		s.op = opPossessive
	}
}
